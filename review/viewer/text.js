// Numbers, addresses and facts as people read them.

/** @import { Fact } from "./types.js" */
import { el, labelled, plain, quiet } from "./dom.js";
import { link, route } from "./route.js";

// A space, or the bytes of one character beyond ASCII. Other escapes carry meaning, and stay.
const ESCAPED =
  /%20|%[cd][\da-f]%[89ab][\da-f]|%e[\da-f](?:%[89ab][\da-f]){2}|%f[0-4](?:%[89ab][\da-f]){3}/gi;

/** @param {string} text */
export function decoded(text) {
  return text.replace(ESCAPED, (escape) => {
    try {
      return decodeURIComponent(escape);
    } catch {
      return escape;
    }
  });
}

/**
 * An address in the form that the reader chose.
 * @param {string} text
 */
function readable(text) {
  return route().exact ? text : decoded(text);
}

/**
 * A sentence with its addresses in the form that the reader chose. The rest stays as it is: in a
 * file's name, `%20` is three characters.
 * @param {string} text
 */
export function sentence(text) {
  return text.replace(/:\/\/\S+/g, readable);
}

/**
 * An address, with its exact form as a tooltip. It is never a link: the page leads nowhere else.
 * @param {string} text
 * @param {number} [marked] Where the part to be marked starts.
 */
export function address(text, marked = text.length) {
  const title = readable(text) !== text && plain(text);
  const rest = marked < text.length && el("mark", {}, breakable(text.slice(marked)));
  return el("code", { title }, breakable(text.slice(0, marked)), rest);
}

/**
 * Lets a line end before a slash, and so not within a name.
 * @param {string} text
 */
function breakable(text) {
  return readable(text)
    .split(/(?<!^|[/:])(?=[/?#].)/)
    .flatMap((part, at) => [at > 0 && el("wbr", {}), part]);
}

/**
 * A reference or a declaration, which may be empty.
 * @param {string} text
 */
export function written(text) {
  return text ? address(text) : quiet("(empty)");
}

/**
 * A link to the view of a file.
 * @param {string} file
 * @param {number} [line]
 */
export function fileLink(file, line) {
  return link({ file }, el("code", {}, file, !!line && `:${line}`));
}

/** @param {number} number */
export function digits(number) {
  return number.toLocaleString("en");
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  return `${digits(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {Fact[]} facts */
export function factList(facts) {
  return labelled(
    facts.map(([label, value, remark]) => [
      label,
      value
        ? [value.includes("://") ? address(value) : el("code", {}, value), " ", quiet(remark)]
        : remark,
    ]),
  );
}
