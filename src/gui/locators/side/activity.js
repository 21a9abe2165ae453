// Runs in the browser before each command: tells what the page is still busy with since the last
// one. `waiting.rs` describes what it returns.
/* exported taiti */

/**
 * @typedef {object} Activity
 * @property {boolean} is_leaving Whether another page has been asked for.
 * @property {Set<object>} requests
 * @property {Set<object>} timers The short timers that events have set.
 */

/**
 * @param {boolean} forget Whether to stop counting what has begun so far, as it may never end.
 */
async function taiti(forget) {
  const KEY = Symbol.for("taiti.activity");
  // A longer timer is a clock or a fading message, and no delayed answer to a click.
  const LONGEST_TIMER = 1000;

  /** @param {Set<object>} running */
  function begin(running) {
    const token = {};
    running.add(token);
    return () => running.delete(token);
  }

  function watch() {
    /** @type {Activity} */
    const activity = { is_leaving: false, requests: new Set(), timers: new Set() };
    const { fetch, setTimeout } = window;
    const { send } = XMLHttpRequest.prototype;
    addEventListener("beforeunload", () => (activity.is_leaving = true));
    addEventListener("pageshow", () => (activity.is_leaving = false));
    // A form is sent some time after its event, and only then does the page begin to unload.
    addEventListener("submit", (event) => {
      const form = /** @type {Element} */ (event.target);
      const staysHere = form.getAttribute("target") || form.getAttribute("method") === "dialog";
      const goesToThisPage = (form.getAttribute("action") ?? "").match(/#|^javascript:/);
      setTimeout(() => (activity.is_leaving ||= !event.defaultPrevented && !staysHere && !goesToThisPage));
    });
    window.fetch = (...parameters) => fetch(...parameters).finally(begin(activity.requests));
    XMLHttpRequest.prototype.send = function (...parameters) {
      this.addEventListener("loadend", begin(activity.requests));
      return send.apply(this, parameters);
    };
    /** @type {(handler: TimerHandler, delay?: number, ...rest: unknown[]) => number} */
    const watchedTimeout = (handler, delay = 0, ...rest) => {
      const timer = setTimeout(handler, delay, ...rest);
      if (window.event?.isTrusted && delay <= LONGEST_TIMER) setTimeout(begin(activity.timers), delay);
      return timer;
    };
    Object.assign(window, { setTimeout: watchedTimeout, [KEY]: activity });
    return activity;
  }

  /** @type {Activity} */
  const activity = Reflect.get(window, KEY) ?? watch();
  if (forget) {
    activity.is_leaving = false;
    activity.requests.clear();
    activity.timers.clear();
  }
  // Whatever the last command has queued runs first.
  await new Promise((resume) => setTimeout(resume));
  return {
    is_loading: activity.is_leaving || document.readyState !== "complete",
    has_requests: activity.requests.size > 0,
    has_timers: activity.timers.size > 0,
  };
}
