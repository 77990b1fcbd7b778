// Gives the text, links and images of a document as it is laid out, open shadow trees included.
(() => {
  const [parts, links, images] = [[], [], []];
  const range = document.createRange();

  const isLaidOut = (text) => {
    range.selectNodeContents(text);
    const parent = text.parentElement ?? text.parentNode.host;
    return range.getClientRects().length > 0 && getComputedStyle(parent).visibility === "visible";
  };
  const childrenOf = (element) => {
    const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return slotted.length > 0 ? slotted : [...(element.shadowRoot ?? element).childNodes];
  };
  const addLink = (link) => {
    const written = link.getAttribute("href") ?? link.getAttribute("xlink:href");
    if (written === null) return;
    const href = typeof link.href === "string" ? link.href : written;
    const target = URL.canParse(href, link.baseURI) ? new URL(href, link.baseURI).href : null;
    links.push([written.toWellFormed(), target]);
  };
  const shownValue = (element) => {
    if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.label ?? "";
    const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
    return isField && !["password", "checkbox", "radio"].includes(element.type)
      ? element.value
      : "";
  };

  const waiting = [document.documentElement];
  while (waiting.length > 0) {
    const node = waiting.pop();
    if (typeof node === "string") {
      parts.push(node);
    } else if (node instanceof Text) {
      const isBlank = node.data.trim() === "";
      if (isBlank || isLaidOut(node)) parts.push(node.data.replace(/\s+/g, " "));
    } else if (node instanceof Element) {
      if (node.matches("a, area")) addLink(node);
      const { display } = getComputedStyle(node);
      const isInline = /^(inline|contents|none|ruby)/.test(display) && node.localName !== "br";
      const gap = display === "table-cell" ? " " : isInline ? "" : "\n";
      const isShown = node.checkVisibility({ visibilityProperty: true });
      if (isShown && node instanceof HTMLImageElement) images.push(node.currentSrc);
      const value = isShown ? shownValue(node) : "";
      parts.push(gap, value && ` ${value} `);
      waiting.push(gap);
      for (const child of childrenOf(node).reverse()) waiting.push(child);
    }
  }

  const lines = parts.join("").split("\n");
  const text = lines.map((line) => line.replace(/ +/g, " ").trim()).filter(Boolean);
  return {
    address: document.URL,
    base: document.baseURI,
    encoding: document.characterSet,
    text: text.join("\n").toWellFormed(),
    links,
    images,
  };
})();
