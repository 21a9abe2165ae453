// Runs in the browser: reads every element of a page in one call, and hides typed values while a
// picture is taken. `element.rs` and `page.rs` describe what it returns.
/* exported taiti */

/**
 * @typedef {object} Order
 * @property {"read" | "mask" | "unmask"} action
 * @property {string[]} typed Values that must not leave the browser.
 * @property {string} [locator] Comes back with those values hidden.
 * @property {string} [text] Capybara's `text:` filter, which comes back likewise.
 * @property {string} [site] The address from which routes count.
 * @property {boolean} [options] Whether the options of lists are read too.
 */

/**
 * @param {Order} order
 * @param {Element | null} matched What the locator found.
 * @param {Element | null} scope Where it looked, if not in the whole page.
 * @returns {string} JSON, which crosses WebDriver much faster than objects do.
 */
function taiti(order, matched, scope) {
  const MOST_ELEMENTS = 100000;
  const LONGEST_TEXT = 300;
  const LONGEST_NEIGHBOR = 120;
  const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];
  const UNSEEN = new Set(["script", "style", "noscript", "template", "head"]);
  const CAPTIONED = ["submit", "button", "reset", "image", "checkbox", "radio"];
  const SUBMIT = "button:not([type=button], [type=reset]), input[type=submit], input[type=image]";
  const UNDO = Symbol.for("taiti.unmask");

  /** @param {string} text As XPath's `normalize-space`, to which a no-break space is no space. */
  const squish = (text) => text.replace(/[ \t\r\n]+/g, " ").replace(/^ | $/g, "");

  // The word "password" is in every sign-in form, so hiding it would say more than it hid.
  const secrets = order.typed
    .flatMap((value) => [...(squish(value).match(/.{1,200}/gu) ?? []), ...value.split("\n").map(squish)])
    .filter((value) => value.trim() && value.length <= 400 && value.toLowerCase() !== "password")
    .map((value) => value.toWellFormed())
    .sort((a, b) => b.length - a.length);

  /**
   * A pattern for the character as it is, or as an address, HTML or a script writes it. An address
   * within an address, as in `?next=`, is encoded once more each time.
   * @param {string} character
   */
  function spellings(character) {
    if (/[A-Za-z0-9]/.test(character)) return character;
    if (character === " ") return String.raw`(?:\s+|[+\-]|%(?:25)*2[0B])`;
    /** @type {(number: number, digits: number) => string} */
    const hex = (number, digits) => number.toString(16).padStart(digits, "0");
    const code = hex(character.codePointAt(0) ?? 0, 4);
    const encoded = [...new TextEncoder().encode(character)].map((byte) => `%(?:25)*${hex(byte, 2)}`).join("");
    const entity = `&<>"'`.includes(character) ? "&(?:amp;)*#?[a-z0-9]+;|" : "";
    const backslash = character === "\\" ? "" : "\\\\?";
    return `(?:${entity}${encoded}|\\\\u${code}|${backslash}\\u{${code}})`;
  }

  /**
   * @param {string[]} values
   * @param {number} shortest A shorter value counts only as a whole word.
   */
  function pattern(values, shortest) {
    const wordStart = "(?:(?<![A-Za-z0-9])|(?<=%(?:25)*[0-9A-F]{2}))";
    const choices = [...new Set(values)].map((value) => {
      const spelled = [...value].map(spellings).join("");
      return value.length < shortest ? `${wordStart}${spelled}(?![A-Za-z0-9])` : spelled;
    });
    return choices.length ? new RegExp(choices.join("|"), "giu") : null;
  }
  const inText = pattern(secrets, 4);
  // A typed "2" is no reason to spoil the id `row_2`, nor "user" to spoil `username`.
  const inNames = pattern(secrets.filter((value) => value.length >= 4), 6);

  /**
   * @param {string | null | undefined} text
   * @returns {string | undefined} Nothing for an empty text, which JSON then leaves out.
   */
  function clean(text, secret = inText, longest = LONGEST_TEXT) {
    if (!text) return undefined;
    return (secret ? text.replace(secret, "▒") : text).slice(0, longest).toWellFormed();
  }

  /**
   * @typedef {object} Entry
   * @property {Element} node
   * @property {Entry | null} parent
   * @property {string} xpath
   * @property {DOMRect} box
   * @property {boolean} hidden
   * @property {boolean} inline
   * @property {string} text What a user sees.
   * @property {string} source What XPath sees.
   * @property {string} prose The text outside links and buttons.
   */

  /** @returns {Map<Element, Entry>} In document order. */
  function walk() {
    /** @type {Map<Element, Entry>} */
    const entries = new Map();
    /** @type {[Element, Entry | null, string][]} */
    const stack = [[document.documentElement, null, `/${document.documentElement.localName}[1]`]];
    for (let next = stack.pop(); next; next = stack.pop()) {
      const [node, parent, xpath] = next;
      const [box, style] = [node.getBoundingClientRect(), getComputedStyle(node)];
      // The options of a closed list are not drawn, but a user can choose them if the list is.
      const hasNoBox = style.display === "contents" || ["option", "optgroup"].includes(node.localName);
      const unboxed = hasNoBox ? parent?.hidden : !node.getClientRects().length;
      const hidden = unboxed || style.visibility !== "visible" || style.opacity === "0";
      const inline = style.display === "inline";
      const entry = { node, parent, xpath, box, hidden, inline, text: "", source: "", prose: "" };
      entries.set(node, entry);
      /** @type {Map<string, number>} */
      const counts = new Map();
      /** @type {typeof stack} */
      const children = [];
      const isLeaf = isEditable(node) || (node.localName === "select" && !order.options);
      for (const child of isLeaf ? [] : node.children) {
        const position = (counts.get(child.localName) ?? 0) + 1;
        counts.set(child.localName, position);
        const step = `${xpath}/${child.localName}[${position}]`;
        if (!UNSEEN.has(child.localName)) children.push([child, entry, step]);
      }
      for (const child of children.reverse()) stack.push(child);
    }
    return entries;
  }

  /** @param {Element} node */
  function isEditable(node) {
    return node.localName === "textarea" || (node instanceof HTMLElement && node.isContentEditable);
  }

  /**
   * Children come first, so that each text is built once.
   * @param {Map<Element, Entry>} entries
   */
  function gatherText(entries) {
    for (const entry of [...entries.values()].reverse()) {
      let [text, source, prose] = ["", "", ""];
      for (const child of isEditable(entry.node) ? [] : entry.node.childNodes) {
        const inner = child instanceof Element && entries.get(child);
        if (child instanceof Text) {
          const own = clean(child.data.replace(/[ \t\r\n]+/g, " ")) ?? "";
          [text, source, prose] = [text + own, source + own, prose + own];
        } else if (inner) {
          const gap = inner.inline && inner.node.localName !== "br" ? "" : " ";
          source += inner.source;
          if (inner.hidden && !entry.hidden) continue;
          text += gap + inner.text + gap;
          prose += ` ${inner.prose} `;
        }
      }
      /** @param {string} whole */
      const cut = (whole) => whole.replace(/ {2,}/g, " ").slice(0, LONGEST_TEXT);
      const isControl = entry.node.localName === "a" || entry.node.localName === "button";
      Object.assign(entry, { text: cut(text), source: cut(source), prose: isControl ? "" : cut(prose) });
    }
  }

  /**
   * The nearest prose around an element, such as its table row, or else the controls beside it.
   * @param {Entry} entry
   */
  function neighbor(entry) {
    let beside = "";
    for (let up = entry.parent, level = 0; up && level < 4; up = up.parent, level++) {
      if (up.prose.trim().length > entry.prose.trim().length) return up.prose.replace(entry.prose.trim(), "");
      beside ||= up.text.replace(entry.text.trim(), "").trim();
    }
    return beside;
  }

  /**
   * @param {Entry} entry
   * @param {Map<Element, string>} labels
   * @param {Map<Element, string | null>} actions
   */
  function describe(entry, labels, actions) {
    const { node, box } = entry;
    /** @param {string} name */
    const attribute = (name, secret = inText) => clean(node.getAttribute(name), secret);
    const type = node instanceof HTMLInputElement || node instanceof HTMLButtonElement ? node.type : "";
    const text = entry.text.trim();
    const isLink = node instanceof HTMLAnchorElement;
    /** @param {string} other */
    const unlessText = (other) => (other === text || text.length > 80 ? undefined : clean(other));
    const testId = TEST_IDS.find((name) => node.getAttribute(name));
    const image = isLink || type ? (node.querySelector("img") ?? node) : node;
    return {
      tag: node.localName,
      xpath: entry.xpath,
      id: attribute("id", inNames),
      name: attribute("name", inNames),
      class: attribute("class", inNames),
      test_id: testId && [testId, attribute(testId, inNames)],
      type: type || undefined,
      value: CAPTIONED.includes(type) || node.localName === "option" ? attribute("value") : undefined,
      text: clean(text),
      source_text: unlessText(squish(entry.source)),
      drawn_text: isLink && !entry.hidden ? unlessText(squish(node.innerText.replaceAll("\u00a0", " "))) : undefined,
      label: clean(labels.get(node)),
      placeholder: attribute("placeholder"),
      title: attribute("aria-label") ?? attribute("title"),
      alt: clean(image.getAttribute("alt")),
      src: clean(image.getAttribute("src")),
      href: attribute("href") ?? clean(actions.get(node)),
      target: attribute("target"),
      onclick: attribute("onclick"),
      size: attribute("size"),
      neighbor_text: clean(labels.get(node) || squish(neighbor(entry)), inText, LONGEST_NEIGHBOR),
      x: Math.round(box.x + scrollX),
      y: Math.round(box.y + scrollY),
      width: Math.round(box.width),
      height: Math.round(box.height),
      hidden: entry.hidden || undefined,
      editable: isEditable(node) || undefined,
    };
  }

  /** The page's address without its query, and the part of that below the site's own. */
  function whereabouts() {
    // A fragment is part of the route only where a script uses it as a path.
    const fragment = /^#!?\/./.test(location.hash) ? location.hash.split("?")[0] : "";
    const address = `${location.protocol}//${location.host}${location.pathname}`;
    const site = URL.canParse(order.site ?? "") ? new URL(order.site ?? "").pathname.replace(/\/$/, "") : "";
    const bases = [site, site.replace(/\/[^/]*$/, ""), ""];
    const base = bases.find((path) => `${location.pathname}/`.startsWith(`${path}/`)) ?? "";
    return { address: clean(address + fragment), route: clean(location.pathname.slice(base.length) + fragment) };
  }

  function read() {
    const count = document.getElementsByTagName("*").length;
    if (count > MOST_ELEMENTS) throw new Error(`the page has ${count} elements; the limit is ${MOST_ELEMENTS}`);
    const entries = walk();
    gatherText(entries);
    /** @type {Map<Element, string>} */
    const labels = new Map();
    for (const label of document.querySelectorAll("label")) {
      const [control, text] = [label.control, squish(entries.get(label)?.source ?? "")];
      if (control && text && !labels.has(control)) labels.set(control, text);
    }
    /** @type {Map<Element, string | null>} */
    const actions = new Map();
    for (const form of document.querySelectorAll("form")) {
      const buttons = form.querySelectorAll(SUBMIT);
      if (buttons.length === 1) actions.set(buttons[0], form.getAttribute("action"));
    }
    const nodes = [...entries.keys()];
    /** @param {Element | null} node */
    const index = (node) => (node && entries.has(node) ? nodes.indexOf(node) : null);
    return {
      elements: [...entries.values()].map((entry) => describe(entry, labels, actions)),
      matched: index(matched),
      scope: index(scope),
      is_error_page: location.protocol === "chrome-error:",
      ...whereabouts(),
      title: clean(document.title),
      locator: clean(order.locator, inText, Infinity),
      text_filter: clean(order.text),
    };
  }

  /** The document and its open shadow roots, which have style sheets of their own. */
  function roots() {
    /** @type {(Document | ShadowRoot)[]} */
    const found = [document];
    for (const root of found) {
      for (const node of root.querySelectorAll("*")) if (node.shadowRoot) found.push(node.shadowRoot);
    }
    return found;
  }

  /** @param {Document | ShadowRoot} root */
  function echoes(root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const ranges = [];
    while (inText && walker.nextNode()) {
      const node = walker.currentNode;
      for (const { 0: echo, index } of (node.nodeValue ?? "").matchAll(inText)) {
        const range = new Range();
        range.setStart(node, index);
        range.setEnd(node, index + echo.length);
        ranges.push(range);
      }
    }
    return ranges;
  }

  function maskingSheet() {
    const fields = [
      `input:not(${CAPTIONED.map((type) => `[type=${type}]`).join()})`,
      "textarea, select, [contenteditable], [contenteditable] *",
      ...secrets.map((value) => `input[value*="${CSS.escape(value)}" i]`),
    ].join();
    const blank = ["color", "-webkit-text-fill-color", "caret-color"].map((name) => `${name}: #0000 !important;`);
    const sheet = new CSSStyleSheet();
    // A layer's important rules beat the page's own, however specific those are.
    sheet.replaceSync(`@layer taiti {
      ${fields} { ${blank.join("")} text-shadow: none !important; transition: none !important; }
      ::selection { color: #0000 !important; background: #888 !important; text-shadow: none !important; }
      ::highlight(taiti) { color: #0000; background-color: #888; text-shadow: none; }
      iframe, frame, object, embed { opacity: 0 !important; transition: none !important; }
    }`);
    return sheet;
  }

  /** Changes no node, so the page's own scripts notice nothing. Without a mask there is no picture. */
  function mask() {
    if (window !== window.top || !CSS.highlights) return null;
    const [sheet, styled] = [maskingSheet(), roots()];
    const highlight = new Highlight();
    for (const root of styled) {
      root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
      for (const range of echoes(root)) highlight.add(range);
    }
    CSS.highlights.set("taiti", highlight);

    /** @type {[Element, number, number][]} */
    const scrolled = [];
    let [left, top] = [scrollX, scrollY];
    if (matched) {
      for (let up = matched.parentElement; up; up = up.parentElement) scrolled.push([up, up.scrollLeft, up.scrollTop]);
      const before = matched.getBoundingClientRect();
      matched.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
      const after = matched.getBoundingClientRect();
      [left, top] = [left + before.x - after.x, top + before.y - after.y];
    }
    Reflect.set(window, UNDO, () => {
      for (const root of styled) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((own) => own !== sheet);
      CSS.highlights.delete("taiti");
      for (const [node, x, y] of scrolled) node.scrollTo({ left: x, top: y, behavior: "instant" });
    });
    const height = Math.min(Math.max(document.documentElement.scrollHeight, innerHeight), 8000);
    return {
      view: { left, top, width: innerWidth },
      whole: { captureBeyondViewport: true, clip: { x: 0, y: 0, width: innerWidth, height, scale: 1 } },
    };
  }

  function unmask() {
    Reflect.get(window, UNDO)?.();
    return Reflect.deleteProperty(window, UNDO);
  }

  return JSON.stringify({ read, mask, unmask }[order.action]());
}
