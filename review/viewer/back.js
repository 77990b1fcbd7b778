// Where the reader was in each entry of the history, so that Back returns there.

/** @typedef {{top: number, link: string | null | undefined}} Place */

/**
 * Starts to follow the history. Call the result whenever the entry has changed, before the view
 * does. It gives the place in the new entry, if the reader has been there.
 * @returns {() => Place | undefined}
 */
export function followHistory() {
  /** @type {Map<number, Place>} */
  const places = new Map();
  const mark = () => {
    if (typeof history.state !== "number") history.replaceState(Math.random(), "");
    return /** @type {number} */ (history.state);
  };
  // The browser would scroll before the view is drawn.
  history.scrollRestoration = "manual";
  let entry = mark();
  return () => {
    places.set(entry, { top: scrollY, link: document.activeElement?.getAttribute("href") });
    entry = mark();
    return places.get(entry);
  };
}

/**
 * @param {HTMLElement} content
 * @param {Place} place
 */
export function returnTo(content, { top, link }) {
  const links = [...content.querySelectorAll("a")];
  scrollTo(0, top);
  links
    .filter((anchor) => anchor.getAttribute("href") === link)
    .find((anchor) => anchor.getBoundingClientRect().top >= 0)
    ?.focus({ preventScroll: true });
}
