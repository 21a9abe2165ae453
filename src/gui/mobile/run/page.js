// @ts-check
// Runs in the page under test. `web.rs` appends a call of one of these functions.
/* exported describe, reveal, areaOf, optionOf, noteTap, align, scrollPage, doom, survived, nextFrame, loadError */

/** @typedef {{x: number, y: number, width: number, height: number}} Rect */
/** @typedef {"content" | "message" | "popup" | "toggle" | "unrestored"} Role */
/** @typedef {{element: Element, path: string, around: Role, isIgnored: boolean}} Visit */

/** What must outlive one call, kept where the page will not come across it. */
const memory = /** @type {{doomed?: boolean, wasTapped?: boolean, scrolled?: [Element, number]}} */ (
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
  const toggles = [...document.querySelectorAll("[aria-expanded][aria-controls]")];
  const panels = new Set(toggles.map((toggle) => toggle.getAttribute("aria-controls")));
  const [elements, hidden] = /** @type {object[][]} */ ([[], []]);
  /** @type {Visit[]} */
  const pending = [{ element: document.documentElement, path: "", around: "content", isIgnored: false }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { element, path } = next;
    if (element.matches("head, script, style, noscript")) continue;
    const isIgnored = next.isIgnored || ignored.includes(element);
    const around = next.around === "content" ? containerRole(element, panels) : next.around;
    const tag = element.localName;
    const whole = element.matches(`${fields}, img, svg, canvas, video, iframe`);
    const content = contentOf(element);
    if (whole || content) {
      const rect = box(element);
      const isDrawn = element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
      (isDrawn ? elements : hidden).push({
        path, tag, content, rect,
        name: element.id ? `#${element.id}` : `<${tag}>`,
        on_screen: rect.width > 0 && rect.height > 0 && inSight(rect),
        is_field: element.matches(fields),
        is_link: element.closest("a[href]") !== null,
        is_edited: isEdited(element),
        is_ignored: isIgnored,
        role: controlRole(element, content) ?? around,
      });
    }
    if (whole) continue;
    /** @type {Map<string, number>} */
    const counts = new Map();
    const children = [...(element.shadowRoot?.children ?? []), ...element.children].map((child) => {
      counts.set(child.localName, (counts.get(child.localName) ?? 0) + 1);
      return { element: child, path: `${path}/${child.localName}${counts.get(child.localName)}`, around, isIgnored };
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
  const was_tapped = memory.wasTapped === true;
  const page = { is_busy, was_tapped, hidden, scroll: scrollY, loaded_at: performance.timeOrigin };
  return { elements, page, blind: [...ignored, ...lively, ...animated].map(box) };
}

/**
 * The role that an element gives to all that it holds.
 * @param {Element} element
 * @param {Set<string | null>} panels the ids of the elements that some control opens and closes
 * @returns {Role}
 */
function containerRole(element, panels) {
  // Pages put classes such as `modal-open` on their outermost elements.
  if (element.matches("html, body, main, header")) return "content";
  const words = `${element.id} ${element.getAttribute("class") ?? ""}`.toLowerCase().split(/[^a-z]+/);
  /** @type {(pattern: RegExp) => boolean} */
  const isCalled = (pattern) => words.some((word) => pattern.test(word));
  const isMessage =
    element.matches("[role=alert], [role=status], [role=alertdialog], [data-turbo-temporary]") ||
    isCalled(/^(flash(es)?|alert|notice|toast|snackbar|messagelist|success)$/) ||
    (isCalled(/^(message|notification)s?$/) && element.querySelector(".success, .info, .warning, .error") !== null);
  if (isMessage) return "message";
  const isMarked =
    element.matches("dialog, details, [popover], [role=dialog], [role=menu], [role=tooltip], [role=tabpanel]") ||
    panels.has(element.id) ||
    isCalled(/^(modal|popup|popover|dropdown|tooltip|dialog|drawer|lightbox)$/);
  if (isMarked) return "popup";
  const { position, zIndex } = getComputedStyle(element);
  const floats = /fixed|absolute/.test(position) && Number(zIndex) > 0;
  return floats && !element.querySelector("main, nav, h1") ? "popup" : "content";
}

/**
 * @param {Element} element
 * @param {string} content
 * @returns {Role | undefined}
 */
function controlRole(element, content) {
  if (element.matches("input[type=password], input[type=file]")) return "unrestored";
  const saysSo = /^\W*(show|hide|more|less|expand|collapse|open|close)\b|^[-+−▲▼▶►▸▾]$/i.test(content);
  const isToggle = element.closest("summary, [aria-expanded]") || (saysSo && element.closest("a, button"));
  return isToggle && !element.matches("input, textarea, select") ? "toggle" : undefined;
}

/**
 * @param {Element} element
 * @returns {boolean} whether it is a field whose value is no longer the one that the page came with
 */
function isEdited(element) {
  if (element instanceof HTMLSelectElement) {
    const initial = [...element.options].findIndex((option) => option.defaultSelected);
    return element.selectedIndex !== Math.max(initial, element.multiple ? -1 : 0);
  }
  if (element instanceof HTMLInputElement && /checkbox|radio/.test(element.type)) {
    return element.checked !== element.defaultChecked;
  }
  const holdsText = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  return holdsText && element.value !== element.defaultValue;
}

function noteTap() {
  memory.wasTapped = true;
}

/**
 * The part of an element that is on the screen, or without an element, the screen.
 * @param {Element | null} element
 * @returns {Rect}
 */
function areaOf(element) {
  const { left, top, right, bottom } = element?.getBoundingClientRect() ?? new DOMRect(0, 0, innerWidth, innerHeight);
  const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
  return { x, y, width: Math.min(right, innerWidth) - x, height: Math.min(bottom, innerHeight) - y };
}

/**
 * @param {[HTMLSelectElement, string]} choice a list, and the label or else the value of one of its options
 * @returns {HTMLOptionElement | null}
 */
function optionOf([list, label]) {
  const options = [...list.options].filter((option) => !option.disabled);
  const labelled = options.find((option) => option.label.replace(/\s+/g, " ").trim() === label);
  return labelled ?? options.find((option) => option.value === label) ?? null;
}

/**
 * An element's own text, value and state. Of a password, only the length, and of a closed section, no text.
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
  } else if (!element.matches("details:not([open])")) {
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
  /** @type {(box: Element) => boolean} */
  const scrolls = (box) => box.scrollHeight > box.clientHeight && /auto|scroll/.test(getComputedStyle(box).overflowY);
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
  if (location.protocol !== "chrome-error:") return null;
  return document.querySelector(".error-code")?.textContent?.trim() || "a browser error";
}
