// Runs in the browser: the parts of Selenium IDE's commands that WebDriver has no command for.
/* exported taiti */

const taiti = {
  /**
   * Keys typed into these fields mean something else in each locale, so Selenium IDE records and
   * sets their value. Gives false for any other field, and for a value that is meant as keys.
   * @param {HTMLInputElement} field
   * @param {string} value
   */
  setValue(field, value) {
    const types = ["date", "datetime-local", "month", "week", "time", "range", "color"];
    if (field.localName !== "input" || !types.includes(field.type) || field.disabled || field.readOnly) return false;
    // React puts a setter of its own on the element, and would not notice a change made through that.
    Reflect.set(HTMLInputElement.prototype, "value", value, field);
    if (value && !field.value) return false;
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
    return true;
  },

  /**
   * @param {Element} element
   * @param {string} html
   */
  editContent(element, html) {
    element.innerHTML = html;
    element.dispatchEvent(new Event("input", { bubbles: true }));
  },

  /**
   * As WebDriver submits a form: its handlers run, but its fields are not validated.
   * @param {Element} element
   */
  submit(element) {
    const form = element.closest("form");
    if (!form) throw new Error("the element is in no form");
    const event = new SubmitEvent("submit", { bubbles: true, cancelable: true });
    if (form.dispatchEvent(event)) HTMLFormElement.prototype.submit.call(form);
  },

  /**
   * @param {HTMLSelectElement} list
   * @param {"label" | "value" | "id" | "index"} property
   * @param {string} wanted It may start with the kind of pattern that it is.
   */
  option(list, property, wanted) {
    /** @param {string} text */
    const squish = (text) => text.replace(/\s+/g, " ").trim();
    /** @param {string} text */
    const glob = (text) => text.replace(/[\\^$.+()[\]{}|]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".");
    const [, kind, text = wanted] = /^(regexpi?|glob|exact|mostly-equals):(.*)$/s.exec(wanted) ?? [];
    const source = kind === "glob" ? `^${glob(text)}$` : kind?.startsWith("regexp") && text;
    const pattern = source ? new RegExp(source, kind === "regexpi" ? "i" : "") : null;
    /** @param {string} actual */
    const matches = (actual) => (pattern ? pattern.test(actual) : squish(actual) === squish(text));
    return [...list.options].find((option) => matches(String(option[property]))) ?? null;
  },

  /**
   * Brings the element into view, and gives the offset from its top left corner to its middle.
   * @param {Element} element
   */
  reveal(element) {
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    const box = element.getBoundingClientRect();
    /** @type {(start: number, end: number, limit: number) => number} */
    const middle = (start, end, limit) => Math.round((Math.max(start, 0) + Math.min(end, limit)) / 2 - start);
    return [middle(box.left, box.right, innerWidth), middle(box.top, box.bottom, innerHeight)];
  },

  /**
   * A mouse that WebDriver moves does not always start HTML's own dragging, so its events are sent
   * from here. Gives false for an element that scripts drag by the mouse's events.
   * @param {Element} element
   * @param {Element} target
   */
  dragNatively(element, target) {
    const source = element.closest("[draggable=true]");
    if (!source) return false;
    const dataTransfer = new DataTransfer();
    /** @type {(node: Element, type: string) => boolean} */
    const send = (node, type) => {
      const box = node.getBoundingClientRect();
      const place = { clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
      return node.dispatchEvent(new DragEvent(type, { bubbles: true, cancelable: true, dataTransfer, ...place }));
    };
    if (!send(source, "dragstart")) return true;
    send(target, "dragenter");
    // A target accepts a drop by cancelling this event.
    send(target, send(target, "dragover") ? "dragleave" : "drop");
    send(source, "dragend");
    return true;
  },

  /**
   * @param {HTMLInputElement} element
   * @param {string} name
   */
  attribute: (element, name) => (name === "value" ? (element.value ?? null) : element.getAttribute(name)),

  /** @param {HTMLSelectElement} list */
  selectedLabel: (list) => list.selectedOptions[0]?.label,

  /** @param {HTMLInputElement} field */
  isEditable: (field) => !field.disabled && !field.readOnly,
};
