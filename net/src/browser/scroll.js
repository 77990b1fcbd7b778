// Scrolls towards the end of the page, one screen at a time, so that lazy content sees each part.
(async () => {
  const SCREENS = 10;
  const page = document.scrollingElement;
  const overflow = (element) => element.scrollHeight - element.clientHeight;
  const isMainPane = (element) =>
    overflow(element) > 1 &&
    element.clientHeight * element.clientWidth > (innerHeight * innerWidth) / 4 &&
    ["auto", "scroll"].includes(getComputedStyle(element).overflowY);
  const pane =
    page && overflow(page) > 1 ? page : [...document.querySelectorAll("*")].find(isMainPane);
  if (!pane) return { moved: false };

  const nextFrame = () => new Promise(requestAnimationFrame);
  let screens = 0;
  for (; screens < SCREENS; screens++) {
    const before = pane.scrollTop;
    pane.scrollBy({ top: Math.min(pane.clientHeight, innerHeight), behavior: "instant" });
    if (pane.scrollTop <= before) break;
    await nextFrame();
    await nextFrame();
  }
  const hidden = pane === page ? 0 : overflow(pane);
  return { moved: screens > 0, unfinished: screens === SCREENS, hidden };
})();
