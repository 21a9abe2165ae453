// @ts-check
// Measures how the page under test fits the screen. `web.rs` appends a call of `layout`.
/* exported layout */

/** @typedef {{description: string, kind: "fault" | "doubtful" | "intended"}} Obstacle */

/** A page may be this many pixels too wide, as rounding and borders make many. */
const TOLERATED_OVERFLOW = 4;
/** Of a long page's controls, only this many at each end are tried. */
const MOST_TRIED = 150;
/** Where fixed things take the taps on more of the screen than this share, they are a dialog, and no bar. */
const LARGEST_BAR = 0.6;

const CONTROLS = "a[href], button, input, select, textarea, summary, [role=button]";
const CLOSABLE = /modal|popup|popover|dropdown|dialog|drawer|backdrop|toast|snackbar|tooltip|cookie|consent/i;

const page = document.scrollingElement ?? document.documentElement;

/** @param {Element[]} ignored */
function layout(ignored) {
  /** @type {(element: Element) => boolean} */
  const counts = (element) => !ignored.some((other) => other.contains(element));
  const drawn = [...document.querySelectorAll(CONTROLS)].filter((control) => counts(control) && isUsable(control));
  // A page that is too wide pans within itself, and that could not be undone after a trial.
  const pans = /** @type {VisualViewport} */ (visualViewport).width < innerWidth - TOLERATED_OVERFLOW;
  const controls = drawn.map((control, index) => {
    const isTried = !pans && (index < MOST_TRIED || index >= drawn.length - MOST_TRIED);
    const [label, rect] = [labelOf(control), control.getBoundingClientRect().toJSON()];
    // Digits are left out, as a label may hold a clock or a count.
    const identity = control.getAttribute("href") ?? `${control.getAttribute("name")} ${label.replace(/\d+/g, "")}`;
    return { name: nameOf(control), label, identity, rect, obstacle: isTried ? obstacleTo(control) : null };
  });
  return { controls, overflow: overflow(counts) };
}

/** @type {(element: Element) => string} */
const nameOf = (element) => {
  if (element.id) return `#${element.id}`;
  return element.classList.length > 0 ? `${element.localName}.${element.classList[0]}` : `<${element.localName}>`;
};

/**
 * What a control is called. It is never what was typed in it.
 * @param {Element} control
 */
function labelOf(control) {
  const isButton = control.matches("input[type=submit], input[type=button], input[type=reset]");
  const text = control.matches("input, select, textarea") ? "" : control.textContent?.trim();
  const attributes = [isButton ? "value" : "aria-label", "title", "placeholder", "name"];
  const label = text || attributes.map((name) => control.getAttribute(name)).find(Boolean) || "";
  return label.replace(/\s+/g, " ").toWellFormed();
}

/** @param {Element} control */
function isUsable(control) {
  const { width, height } = control.getBoundingClientRect();
  const isDrawn = width > 1 && height > 1 && control.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  const isOff = control.matches(":disabled") || control.closest("[inert], [aria-hidden=true]") !== null;
  return isDrawn && !isOff && getComputedStyle(control).pointerEvents !== "none";
}

/**
 * The element and all that hold it, the innermost first.
 * @param {Element | null} element
 * @returns {Element[]}
 */
function lineage(element) {
  const elements = [];
  for (let next = element; next; next = next.parentElement) elements.push(next);
  return elements;
}

/**
 * Whether a finger can scroll an element across and down.
 * @param {Element} element
 */
function scrollability(element) {
  let style = getComputedStyle(element === page ? document.documentElement : element);
  // The body's `overflow` is the page's, unless the root has its own.
  if (element === page && style.overflow === "visible" && document.body) style = getComputedStyle(document.body);
  return { across: !/hidden|clip/.test(style.overflowX), down: !/hidden|clip/.test(style.overflowY) };
}

/** @param {(element: Element) => boolean} counts */
function overflow(counts) {
  const width = page.clientWidth;
  const pixels = page.scrollWidth - width;
  if (pixels <= TOLERATED_OVERFLOW || !document.body || !scrollability(page).across) return null;
  // Follows what sticks out inwards, for as long as one element alone is the cause.
  /** @type {(element: Element) => number} */
  const extent = (element) => {
    const { left, right } = element.getBoundingClientRect();
    const { overflowX, position } = getComputedStyle(element);
    if (position === "fixed") return 0;
    const spills = overflowX === "visible";
    const [start, end] = spills ? [right - element.scrollWidth, left + element.scrollWidth] : [left, right];
    const isRightToLeft = getComputedStyle(page).direction === "rtl";
    return isRightToLeft ? width - Math.min(left, start) - scrollX : Math.max(right, end) + scrollX;
  };
  /** @type {Element} */
  let culprit = document.body;
  while (culprit === document.body || culprit.getBoundingClientRect().width <= width) {
    const wide = [...culprit.children].filter((child) => extent(child) > width + TOLERATED_OVERFLOW);
    if (wide.length === 0) break;
    culprit = wide.reduce((widest, child) => (extent(child) > extent(widest) ? child : widest));
  }
  return counts(culprit) ? { pixels, name: nameOf(culprit), rect: culprit.getBoundingClientRect().toJSON() } : null;
}

/**
 * Scrolls to a control as far as a finger could, sees whether a tap would land, and scrolls back.
 * @param {Element} control
 * @returns {Obstacle | null}
 */
function obstacleTo(control) {
  if (probe(control).lands) return null;
  const panes = lineage(control.parentElement).map((pane) => ({ pane, left: pane.scrollLeft, top: pane.scrollTop }));
  /** @type {Obstacle | null} */
  let obstacle = null;
  for (const block of /** @type {ScrollLogicalPosition[]} */ (["center", "end", "start"])) {
    control.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    // A script can also scroll what `overflow: hidden` keeps a finger from scrolling.
    for (const { pane, left, top } of panes) {
      if (pane.scrollLeft === left && pane.scrollTop === top) continue;
      const { across, down } = scrollability(pane);
      pane.scrollTo({ left: across ? pane.scrollLeft : left, top: down ? pane.scrollTop : top, behavior: "instant" });
    }
    const { lands, cover } = probe(control);
    obstacle = lands ? null : (obstacle ?? explain(control, cover));
    if (lands) break;
  }
  for (const { pane, left, top } of panes) pane.scrollTo({ left, top, behavior: "instant" });
  return obstacle;
}

/**
 * Whether a tap on some part of a control lands on it now, and if not, what it lands on.
 * @param {Element} control
 * @returns {{lands: boolean, cover?: Element}}
 */
function probe(control) {
  let cover;
  for (const box of control.getClientRects()) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) continue;
    for (const [across, down] of [[0.5, 0.5], [0.1, 0.1], [0.9, 0.1], [0.1, 0.9], [0.9, 0.9]]) {
      const hit = document.elementFromPoint(left + width * across, top + height * down);
      if (control.contains(hit) || hit?.closest("label")?.control === control) return { lands: true };
      cover ??= hit ?? undefined;
    }
  }
  return { lands: false, cover };
}

/**
 * @param {Element} control
 * @param {Element | undefined} cover what a tap lands on, unless the control is off the screen
 * @returns {Obstacle}
 */
function explain(control, cover) {
  const box = control.getBoundingClientRect();
  /** @type {(one: DOMRect, other: DOMRect) => boolean} */
  const meet = (one, other) =>
    Math.min(one.right, other.right) > Math.max(one.left, other.left) &&
    Math.min(one.bottom, other.bottom) > Math.max(one.top, other.top);
  const holders = lineage(control).filter((element) => !element.matches("html, body"));

  const frame = holders.find(
    (holder) => getComputedStyle(holder).overflow !== "visible" && !meet(holder.getBoundingClientRect(), box),
  );
  if (frame) return { description: `it is cut off by ${nameOf(frame)}`, kind: "doubtful" };

  const panel = holders.find(isFixed);
  if (!cover) {
    // Drawers and skip links are moved off the screen on purpose.
    const isMoved = holders.some((holder) => {
      const { position, transform, translate } = getComputedStyle(holder);
      return position === "absolute" || transform !== "none" || translate !== "none";
    });
    const isPanelOpen = panel !== undefined && meet(panel.getBoundingClientRect(), new DOMRect(0, 0, innerWidth, innerHeight));
    const isFault = !isMoved && (panel ? isPanelOpen && box.top >= innerHeight : box.left >= innerWidth);
    return { description: "it is off the screen, where no scrolling leads", kind: isFault ? "fault" : "doubtful" };
  }

  const layers = lineage(cover).filter((element) => !element.contains(control));
  const bar = layers.find(isFixed);
  const description = `it is covered by ${nameOf(bar ?? cover)}`;
  const isClosable = layers.some(
    (layer) =>
      layer.matches("dialog, [popover], [role$=dialog], [role=menu], [role=listbox], [role=alert], [role=status]") ||
      CLOSABLE.test(`${layer.id} ${layer.getAttribute("class")}`),
  );
  if (isClosable || document.querySelector(":modal")?.contains(control) === false) return { description, kind: "intended" };
  const isBar = bar !== undefined && !panel && shareUnderFixedLayers(control) < LARGEST_BAR;
  return { description, kind: isBar ? "fault" : "doubtful" };
}

/** @param {Element} element */
function isFixed(element) {
  return /fixed|sticky/.test(getComputedStyle(element).position);
}

/**
 * The share of the screen on which a tap lands on something fixed that does not hold the control.
 * Sizes would not tell, as a dialog's backdrop may be its `::before` or an element beside it.
 * @param {Element} control
 */
function shareUnderFixedLayers(control) {
  const places = [0.1, 0.3, 0.5, 0.7, 0.9];
  const hits = places.flatMap((across) => places.map((down) => document.elementFromPoint(innerWidth * across, innerHeight * down)));
  const covered = hits.filter((hit) => lineage(hit).some((layer) => !layer.contains(control) && isFixed(layer)));
  return covered.length / hits.length;
}
