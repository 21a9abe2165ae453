// @ts-check
// Runs in the page under test. `web.rs` appends a call of one of these functions.
/* exported describe, reveal, align, scrollPage, doom, survived, nextFrame, loadError */

/** @typedef {{x: number, y: number, width: number, height: number}} Rect */

/** What must outlive one call, kept where the page will not come across it. */
const memory = /** @type {{doomed?: boolean, scrolled?: [Element, number]}} */ (
  Reflect.get(window, Symbol.for("taiti")) ?? {}
);
Reflect.set(window, Symbol.for("taiti"), memory);

/**
 * The elements with content, and the areas whose pixels prove nothing.
 * @param {Element[]} ignored
 */
function describe(ignored) {
  const viewport = /** @type {VisualViewport} */ (visualViewport);
  /** @type {(element: Element) => Rect} */
  const box = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const { offsetLeft, offsetTop, scale } = viewport;
    return { x: (x - offsetLeft) * scale, y: (y - offsetTop) * scale, width: width * scale, height: height * scale };
  };
  /** @type {(rect: Rect) => boolean} */
  const inSight = ({ x, y, width, height }) =>
    x + width > 0 && y + height > 0 && x < viewport.width * viewport.scale && y < viewport.height * viewport.scale;

  const fields = "input, textarea, select";
  const elements = [];
  /** @type {[Element, string][]} */
  const pending = [[document.documentElement, ""]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [element, path] = next;
    if (ignored.includes(element)) continue;
    const tag = element.localName;
    const whole = element.matches(`${fields}, img, svg, canvas, video, iframe`);
    const content = contentOf(element);
    if ((whole || content) && element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) {
      const rect = box(element);
      const name = element.id ? `#${element.id}` : `<${tag}>`;
      const [is_field, is_link] = [element.matches(fields), element.closest("a[href]") !== null];
      const on_screen = rect.width > 0 && rect.height > 0 && inSight(rect);
      elements.push({ path, name, tag, content, rect, on_screen, is_field, is_link });
    }
    if (whole) continue;
    /** @type {Map<string, number>} */
    const counts = new Map();
    const children = [...(element.shadowRoot?.children ?? []), ...element.children].map((child) => {
      counts.set(child.localName, (counts.get(child.localName) ?? 0) + 1);
      return /** @type {[Element, string]} */ ([child, `${path}/${child.localName}${counts.get(child.localName)}`]);
    });
    for (const child of children.reverse()) pending.push(child);
  }

  // Carets blink, and focus and hover follow the last tap. Their text is still compared.
  const controls = `:is(a, button, label, summary, [role=button], [contenteditable], ${fields})`;
  const lively = document.querySelectorAll(`${controls}:is(:focus, :hover), video`);
  const animated = document.getAnimations().flatMap(({ effect, playState }) => {
    const endless = playState === "running" && effect?.getTiming().iterations === Infinity;
    return endless && effect instanceof KeyframeEffect && effect.target ? [effect.target] : [];
  });
  // Turbo marks the document while it fetches the next page.
  const is_busy = document.readyState !== "complete" || document.documentElement.ariaBusy === "true";
  return { elements, is_busy, scroll: scrollY, blind: [...ignored, ...lively, ...animated].map(box) };
}

/**
 * An element's own text, value and state. Of a password, only the length.
 * @param {Element} element
 * @returns {string}
 */
function contentOf(element) {
  const states = [":checked", ":disabled"].filter((state) => element.matches(state));
  const words = states.map((state) => `(${state.slice(1)})`);
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    words.unshift(element.type === "password" ? "•".repeat(element.value.length) : element.value);
  } else if (element instanceof HTMLSelectElement) {
    words.unshift(...[...element.selectedOptions].map((option) => option.text));
  } else if (element instanceof HTMLImageElement) {
    words.unshift(element.alt);
  } else {
    words.unshift([...element.childNodes].map((node) => (node instanceof Text ? node.data : " ")).join(""));
  }
  return words.join(" ").replace(/\s+/g, " ").trim().toWellFormed();
}

/**
 * @param {Element} element
 * @returns {boolean} whether it can be seen
 */
function reveal(element) {
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return element.checkVisibility();
}

/**
 * After a reflow or a reload the browser restores the scroll position only roughly.
 * @param {number} top
 */
function align(top) {
  const drift = Math.abs(scrollY - top);
  if (drift > 0 && drift < innerHeight / 4) scrollTo({ top, behavior: "instant" });
}

/**
 * Scrolls what a finger in the middle of the screen would, by a third of its height.
 * @param {1 | -1} direction
 */
function scrollPage(direction) {
  const page = document.scrollingElement ?? document.documentElement;
  let pane = document.elementFromPoint(innerWidth / 2, innerHeight / 2) ?? page;
  /** @type {(it: Element) => boolean} */
  const scrolls = (it) => it.scrollHeight > it.clientHeight && /auto|scroll/.test(getComputedStyle(it).overflowY);
  while (pane !== page && !scrolls(pane)) pane = pane.parentElement ?? page;
  const step = (direction * Math.min(pane.clientHeight, innerHeight)) / 3;
  // A scroll that hit the end went less far, and the way back must be as short.
  const [lastPane, lastDistance] = memory.scrolled ?? [];
  const undoes = lastPane === pane && direction < 0 && lastDistance !== undefined;
  const from = pane.scrollTop;
  pane.scrollBy({ top: undoes ? -lastDistance : step, behavior: "instant" });
  memory.scrolled = direction > 0 ? [pane, pane.scrollTop - from] : undefined;
}

/** Keeps the page out of the back-forward cache, so that leaving it destroys it. */
function doom() {
  memory.doomed = true;
  addEventListener("unload", () => {});
}

/** @returns {boolean} */
function survived() {
  return memory.doomed === true;
}

/** @returns {Promise<void>} */
function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(() => resolve()));
    // A hidden page gets no frames.
    setTimeout(resolve, 2000);
  });
}

/** @returns {string | null} */
function loadError() {
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (entry?.responseStatus >= 400) return `HTTP ${entry.responseStatus}`;
  return location.protocol === "chrome-error:" ? "a browser error" : null;
}
