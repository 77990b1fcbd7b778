// The box at the top of every view: the verdict, who signed for which address, and what to do next.

/** @import { Data, Fact } from "./types.js" */
import { el, labelled, quiet } from "./dom.js";
import { address } from "./text.js";

/**
 * Whether a fact is shown in this box, and so not among the others.
 * @param {Fact} fact
 */
export function isInVerdict([label]) {
  return label === "Signer" || label === "Address";
}

/** @param {Data} data */
export function verdictBox({ verdict: { tone, title, text, steps }, facts }) {
  return el(
    "section",
    { id: "verdict", class: tone },
    el("h2", {}, title),
    el("p", {}, text),
    labelled(
      facts
        .filter(isInVerdict)
        .map(([label, value, remark]) => [
          label,
          label === "Signer"
            ? [el("b", {}, remark), " ", el("code", { class: "quiet" }, value)]
            : [address(value), " ", quiet(remark)],
        ]),
    ),
    steps.length > 0 && el("h3", {}, "What to do next"),
    steps.map((step) => el("p", { class: "step" }, step)),
  );
}
