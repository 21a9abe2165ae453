// @ts-check
// Reads a page for `mobile explore`. `survey.rs` appends a call of one of these functions.
/* exported survey, candidatesFor, answerOf */

/** Only this many of a page's controls are read. */
const MOST_CONTROLS = 2000;
/** A longer label makes no good locator. */
const LONGEST_LABEL = 40;

const BUTTONS = "button, input[type=submit], input[type=button], input[type=image], [role=button], [role=tab], summary";
const FIELDS = "textarea, select, input:not([type=hidden], [type=submit], [type=button], [type=image], [type=reset])";
const TEXT_FIELDS = "input:is(:not([type]), [type=text], [type=email], [type=search], [type=tel])";
const NAVIGATION = "nav, header, footer, [role=navigation], [role=banner]";
/** How Rails, Turbo and htmx mark a control that asks first, or whose request deletes. */
const UNSAFE =
  "[data-confirm], [data-turbo-confirm], [hx-confirm], [hx-delete], [data-method=delete i], " +
  "[data-turbo-method=delete i], [onclick*=confirm], [onsubmit*=confirm], form:has([name=_method][value=delete i])";
/** How they mark a link that does more than fetch a page. */
const ACTING =
  "[onclick], [role=button], [data-method]:not([data-method=get i]), [hx-post], [hx-put], [hx-patch], " +
  "[data-turbo-method]:not([data-turbo-method=get i])";
/** @type {Record<string, string>} */
const SAMPLES = { email: "tester@example.com", number: "1", url: "https://example.com", tel: "5550100" };

/** The elements of the last survey, kept where the page will not come across them. */
const SURVEYED = Symbol.for("taiti.surveyed");

function survey() {
  /** @type {Element[]} */
  const surveyed = [];
  Reflect.set(window, SURVEYED, surveyed);
  /** @type {(element: Element) => number} */
  const enlist = (element) => surveyed.push(element) - 1;
  const drawn = [...document.querySelectorAll("body *:not(svg *, option)")].filter(isDrawn);
  const fields = drawn.filter((element) => element.matches(FIELDS));
  const columns = drawn.filter((element) => element.matches("thead th")).map(textOf);
  const heading = drawn.findLast((element) => element.matches("h1")) ?? drawn.find((element) => element.matches("h2"));
  const text = /** @type {HTMLElement | null} */ (document.body)?.innerText ?? "";
  return {
    href: location.href,
    loaded_at: performance.timeOrigin,
    is_busy: document.readyState !== "complete" || document.documentElement.ariaBusy === "true",
    title: document.title.toWellFormed(),
    heading: heading ? textOf(heading) : "",
    text_hash: [...text].reduce((hash, letter) => (Math.imul(hash, 31) + letter.charCodeAt(0)) | 0, 0),
    skeleton: [...new Set(drawn.map((element) => `${element.parentElement?.localName} ${kindOf(element)}`))],
    vocabulary: [...fields.map((field) => field.getAttribute("name") ?? kindOf(field)), ...columns].map(withoutDigits),
    landmarks: landmarks(drawn, heading),
    controls: controls(fields).map(({ element, ...control }) => ({ ...control, index: enlist(element) })),
    login_form: loginForm(fields, enlist),
  };
}

/** @param {Element} element */
function isDrawn(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}

/** @type {(text: string) => string} */
const withoutDigits = (text) => text.replace(/\d+/g, "");

/** @type {(element: Element) => string} */
const textOf = (element) => (element.textContent ?? "").replace(/[ \t\r\n]+/g, " ").trim().toWellFormed();

/**
 * Whether an id or a class was chosen by a person, and so is the same for other data and builds.
 * @type {(name: string | null | undefined) => boolean}
 */
const isStable = (name) => /^[a-z][a-z_-]*$/i.test(name ?? "") && !/^(odd|even|active|selected|current)$/.test(name ?? "");

/**
 * An element's tag and first lasting class, as a selector.
 * @param {Element} element
 */
function kindOf(element) {
  const name = [...element.classList].find(isStable);
  return CSS.escape(element.localName) + (name ? `.${name}` : "");
}

/**
 * A selector of the way down to an element, from the nearest lasting id. The rows of a list share it.
 * @param {Element} element
 * @returns {string}
 */
function placeOf(element) {
  if (isStable(element.id)) return `#${element.id}`;
  const parent = element.parentElement;
  return parent && element !== document.body ? `${placeOf(parent)} > ${kindOf(element)}` : element.localName;
}

/** @type {(text: string) => string} */
const cssString = (text) => `"${text.replace(/["\\]/g, "\\$&").replace(/\n/g, "\\a ")}"`;

/**
 * @param {Element[]} drawn
 * @param {Element | undefined} heading
 */
function landmarks(drawn, heading) {
  const title = heading ? textOf(heading) : "";
  const isLasting = title !== "" && title.length <= LONGEST_LABEL && !/["\d]/.test(title);
  // A message is gone the next time, and a row may be.
  const lasting = drawn.filter((element) => !element.closest("[role=alert], [class*=flash], [class*=message], tr, li"));
  return [
    ...(isLasting ? [`xpath=//${heading?.localName}[normalize-space()="${title}"]`] : []),
    ...lasting.filter((element) => isStable(element.id)).map((element) => `id=${element.id}`),
    ...new Set(lasting.map(kindOf).filter((kind) => kind.includes(".")).map((kind) => `css=${kind}`)),
  ].filter((landmark) => !landmark.startsWith("css=") || isDrawn(/** @type {Element} */ (document.querySelector(landmark.slice(4)))));
}

/** @param {Element} element */
function labelOf(element) {
  const value = element.matches("input:is([type=submit], [type=button])") ? element.getAttribute("value") : null;
  const names = ["aria-label", "title", "placeholder"].map((name) => element.getAttribute(name));
  const label = [value, textOf(element), ...names, element.querySelector("img")?.alt].find(Boolean);
  return (label ?? "").toWellFormed();
}

/**
 * What an element and its icons say of it, beside its label.
 * @param {Element} element
 */
function hintsOf(element) {
  const names = ["id", "class", "name", "title", "aria-label", "alt", "onclick", "formaction", "data-action"];
  const parts = [element, ...element.querySelectorAll("i, img, svg, use, span")];
  const icons = [...element.querySelectorAll("img, use")].map((icon) => icon.getAttribute("src") ?? icon.getAttribute("href"));
  const hints = [...parts.flatMap((part) => names.map((name) => part.getAttribute(name))), ...icons];
  // Utility classes such as `disabled:opacity-50` and `text-reset` say how it looks, not what it does.
  return hints.join(" ").replace(/\S*:\S*|\btext-reset\b/g, (word) => (/[(=]/.test(word) ? word : "")).toWellFormed();
}

/**
 * @param {Element} element the element to tap, or to type in
 * @param {string} kind
 * @param {string | null} href
 */
function control(element, kind, href) {
  const row = element.closest("tr, li, article");
  const target = element.getAttribute("target") ?? "";
  return {
    element, kind, href,
    label: labelOf(element),
    hints: hintsOf(element),
    place: placeOf(element),
    rows: row?.parentElement?.childElementCount ?? 0,
    is_in_navigation: element.closest(NAVIGATION) !== null,
    opens_elsewhere: element.hasAttribute("download") || !/^(|_self|_top|_parent)$/.test(target),
    is_marked_unsafe: element.closest(UNSAFE) !== null,
    fill: /** @type {object[]} */ ([]),
    text: /** @type {string | null} */ (null),
  };
}

/** @param {Element[]} fields */
function controls(fields) {
  const found = [];
  for (const element of [...document.querySelectorAll(`a[href], ${BUTTONS}`)].slice(0, MOST_CONTROLS)) {
    const isLink = element instanceof HTMLAnchorElement && element.hasAttribute("href");
    if (isLink && leadsToPage(element) && !element.matches(ACTING)) {
      found.push(control(element, isDrawn(element) ? "link" : "hidden_link", element.href));
    } else if (!isDrawn(element) || element.matches(":disabled")) {
      continue;
    } else if (isLink) {
      const isJump = element.hash.length > 1 && !element.matches(`${ACTING}, [aria-expanded], [data-toggle], [data-bs-toggle]`);
      if (!isJump) found.push(control(element, "button", leadsToPage(element) ? element.href : null));
    } else if (!formSubmittedBy(element)) {
      found.push(control(element, "button", null));
    }
  }
  // A field outside any form is a form of its own, which Enter submits.
  const lone = fields.filter((field) => field.matches(TEXT_FIELDS) && !field.closest("form"));
  for (const form of [...document.forms, ...lone]) {
    const own = fields.filter((field) => form.contains(field) && !field.matches(":disabled, [readonly]"));
    const button = submitButtonOf(form);
    const last = button ?? own.find((field) => field.matches(TEXT_FIELDS));
    if (!last) continue;
    const address = URL.parse(form.getAttribute("action") ?? "", document.baseURI)?.href ?? null;
    const submission = control(last, "form", address);
    const choices = own.flatMap((field) => (field instanceof HTMLSelectElement ? [field.selectedOptions[0]?.text] : []));
    submission.hints += ` ${form.getAttribute("id")} ${form.getAttribute("class")} ${choices.join(" ")}`;
    submission.opens_elsewhere ||= !/^(|_self|_top)$/.test(form.getAttribute("target") ?? "");
    // A made-up password could lock the account.
    submission.is_marked_unsafe ||= form.querySelector("input[type=password]") !== null;
    submission.fill = own.filter((field) => field !== last).flatMap(entryFor);
    submission.text = button ? null : "Sample\n";
    found.push(submission);
  }
  return found;
}

/**
 * Whether a link leads to another page or route, and neither to a place in this one nor to a script.
 * @param {HTMLAnchorElement} link
 */
function leadsToPage(link) {
  const isHere = link.href.split("#")[0] === location.href.split("#")[0];
  if (link.protocol === "javascript:") return false;
  return !isHere || !link.href.includes("#") || /^#[/!]/.test(link.hash);
}

/** @param {Element} element */
function formSubmittedBy(element) {
  const isButton = element instanceof HTMLButtonElement || element instanceof HTMLInputElement;
  return isButton && /submit|image/.test(element.type) ? element.form : null;
}

/** @param {Element} form */
function submitButtonOf(form) {
  return [...form.querySelectorAll(BUTTONS)].find((button) => formSubmittedBy(button) && isDrawn(button));
}

/** @param {Element} field */
function fieldLocator(field) {
  const name = field.getAttribute("name");
  if (name && document.getElementsByName(name).length === 1) return `name=${name}`;
  return isStable(field.id) ? `id=${field.id}` : `css=${placeOf(field)}${name ? `[name=${cssString(name)}]` : ""}`;
}

/**
 * A made-up entry for a field that is empty, or none.
 * @param {Element} field
 * @returns {object[]}
 */
function entryFor(field) {
  const locator = fieldLocator(field);
  if (field instanceof HTMLSelectElement) {
    // A list of bulk actions is required too, and may offer to delete.
    const option = [...field.options].find(({ value, disabled }) => value !== "" && !disabled);
    const isNeeded = field.required && field.value === "" && !/action/i.test(field.name);
    return isNeeded && option ? [{ locator, select: textOf(option) }] : [];
  }
  const { type, value } = /** @type {HTMLInputElement} */ (field);
  const text = SAMPLES[type] ?? (/^(text|textarea|search)$/.test(type) ? "Sample" : "");
  return value === "" && text ? [{ locator, text }] : [];
}

/**
 * @param {Element[]} fields
 * @param {(element: Element) => number} enlist
 */
function loginForm(fields, enlist) {
  // A form with several password fields sets a password.
  const passwords = fields.filter((field) => field.matches("input[type=password]"));
  const [password] = passwords;
  const form = password?.closest("form") ?? document.body;
  if (!password || passwords.filter((field) => form.contains(field)).length > 1) return null;
  const earlier = fields.slice(0, fields.indexOf(password));
  const user = earlier.findLast((field) => form.contains(field) && field.matches(TEXT_FIELDS));
  const follows = (/** @type {Element} */ button) => password.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING;
  const button = submitButtonOf(form) ?? [...form.querySelectorAll(BUTTONS)].filter(isDrawn).find(follows);
  if (!button) return null;
  return { user: user ? fieldLocator(user) : null, password: fieldLocator(password), button: enlist(button) };
}

/**
 * Locators that may find a surveyed element, the most readable first. The general ones name no record.
 * @param {number} index
 */
function candidatesFor(index) {
  const element = /** @type {Element[]} */ (Reflect.get(window, SURVEYED))[index];
  const [href, name] = [element.getAttribute("href"), element.getAttribute("name")];
  const text = element instanceof HTMLInputElement ? element.value : textOf(element);
  const isLabel = text !== "" && text.length <= LONGEST_LABEL && !/\d/.test(text) && !element.matches(FIELDS);
  const isAmbiguous = [...document.links].some((link) => textOf(link) === text && link.getAttribute("href") !== href);
  const aria = element.getAttribute("aria-label");
  /** @type {(node: Element) => string} */
  const position = (node) => {
    const parent = node.parentElement;
    return parent ? `${position(parent)}/*[${[...parent.children].indexOf(node) + 1}]` : "/*";
  };
  const id = isStable(element.id) ? [`id=${element.id}`] : [];
  const place = `css=${placeOf(element)}`;
  const exact = [
    ...id,
    ...(isLabel && !(href && isAmbiguous) ? [`text=${text}`] : []),
    ...(aria?.trim() ? [`accessibility=${aria}`] : []),
    ...(name?.trim() ? [`name=${name}`] : []),
    ...(href ? [`css=a[href=${cssString(href)}]`] : []),
    place,
    `xpath=${position(element)}`,
  ];
  // Of `/books/12/edit`, what stands before and after the id.
  const [, before, after] = /^(.*\/)[^/]*\d[^/]*(\/[^\d?]{2,})$/.exec(href ?? "") ?? [];
  const around = after && !/\d/.test(before) ? [`css=a[href^=${cssString(before)}][href$=${cssString(after)}]`] : [];
  return { element, exact, general: [...id, ...around, place] };
}

/**
 * Whether an address is a page of this origin. A redirect to another origin is not followed.
 * @param {string} href
 * @returns {Promise<"page" | "elsewhere">}
 */
async function answerOf(href) {
  if (href.split("#")[0] === location.href.split("#")[0]) return "page";
  if (location.protocol === "file:") return /\.x?html?$/i.test(new URL(href).pathname) ? "page" : "elsewhere";
  try {
    const { ok, headers, body } = await fetch(href, { mode: "same-origin", headers: { Accept: "text/html" } });
    await body?.cancel();
    const isFile = /attachment/i.test(headers.get("content-disposition") ?? "") || !/html/i.test(headers.get("content-type") ?? "");
    // A script may draw a page that its server does not know, so a refusal decides nothing.
    return ok && isFile ? "elsewhere" : "page";
  } catch {
    // The page's own policy may forbid every fetch, and then only a tap can tell.
    const redirect = await fetch(href, { redirect: "manual" }).catch(() => null);
    return redirect ? "elsewhere" : "page";
  }
}
