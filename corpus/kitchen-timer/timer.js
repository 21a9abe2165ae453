// @ts-check
// A kitchen timer to try `taiti mobile run` on. It is correct, unless its address switches bugs on:
// index.html?bugs=rotate,back or index.html?bugs=all. Each bug is named after the feature that finds it.

const switchedOn = (new URLSearchParams(location.search).get("bugs") ?? "").split(",");
/** @type {(name: string) => boolean} */
const bug = (name) => switchedOn.includes(name) || switchedOn.includes("all");
/** @type {(id: string) => HTMLElement} */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const currentScreen = () => location.hash.slice(2) || "main";

/** @type {{dials: number[], endsAt: number | null}} */
const timer = JSON.parse(sessionStorage.getItem("timer") ?? '{"dials": [1, 2, 3], "endsAt": null}');
const units = ["hours", "minutes", "seconds"];

function draw() {
  for (const id of ["main", "info", "preferences", "donation"]) element(id).hidden = id !== currentScreen();
  units.forEach((unit, index) => {
    element(unit).textContent = String(timer.dials[index]).padStart(index === 0 ? 1 : 2, "0");
    for (const way of ["up", "down"]) element(`${unit}-${way}`).toggleAttribute("disabled", timer.endsAt !== null);
  });
  element("start-stop").textContent = timer.endsAt === null ? "Start" : "Stop";
  const left = new Date(Math.max(0, (timer.endsAt ?? 0) - Date.now()));
  element("remaining").textContent = timer.endsAt === null ? "" : left.toISOString().slice(11, 19);
  element("clock").textContent = `It is ${new Date().toTimeString().slice(0, 8)}`;
}

function save() {
  // Bug: a running timer does not survive its process.
  sessionStorage.setItem("timer", JSON.stringify(bug("kill") ? { ...timer, endsAt: null } : timer));
  draw();
}

/** @param {number} first */
function listTimes(first) {
  const lines = Array.from({ length: 30 }, (_, index) => {
    const grams = (first + index) * 100;
    return Object.assign(document.createElement("p"), { textContent: `Roast of ${grams} g: ${20 + grams / 25} minutes` });
  });
  element("times").replaceChildren(...lines);
}

units.forEach((unit, index) => {
  const size = index === 0 ? 24 : 60;
  for (const [way, change] of Object.entries({ up: 1, down: size - 1 })) {
    element(`${unit}-${way}`).onclick = () => {
      timer.dials[index] = (timer.dials[index] + change) % size;
      save();
    };
  }
});

element("start-stop").onclick = () => {
  const seconds = timer.dials.reduce((total, dial) => total * 60 + dial);
  timer.endsAt = timer.endsAt === null ? Date.now() + seconds * 1000 : null;
  save();
};
element("back").onclick = element("no").onclick = () => history.back();

addEventListener("hashchange", ({ oldURL }) => {
  // Bug, from the paper: the buttons are out of focus after a visit to a menu.
  if (bug("back") && oldURL.endsWith("preferences")) element("main").classList.add("dimmed");
  draw();
});

screen.orientation.addEventListener("change", () => {
  // Bug, from the paper: every dial is restored from the last one saved, so 1:02:03 becomes 3:03:03.
  if (bug("rotate") && currentScreen() === "main" && timer.endsAt === null) timer.dials.fill(timer.dials[2]);
  draw();
});

document.addEventListener("visibilitychange", () => {
  // Bug: a phone call closes the open question.
  if (bug("pause") && !document.hidden && currentScreen() === "donation") location.replace("#/");
});

let zoomedIn = false;
visualViewport?.addEventListener("resize", () => {
  const wasZoomedIn = zoomedIn;
  zoomedIn = (visualViewport?.scale ?? 1) > 1.01;
  // Bug: the heading is rebuilt from a setting that does not exist.
  if (bug("zoom-in") && zoomedIn && currentScreen() === "donation") element("question").textContent = "undefined";
  // Bug: the hint is dropped when the layout shrinks again.
  if (bug("zoom-out") && wasZoomedIn && !zoomedIn && currentScreen() === "preferences") element("hint").hidden = true;
});

addEventListener("scroll", () => {
  // Bug: the list jumps to its next page at the first touch.
  if (bug("scroll") && scrollY > 100 && currentScreen() === "info") listTimes(40);
});

listTimes(5);
draw();
setInterval(draw, 250);
