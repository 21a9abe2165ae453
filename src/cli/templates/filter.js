// Hides what does not concern the tasks that the reader has chosen by words or by person.
// Each part that can be hidden lists the numbers of its tasks in `data-tasks`.
"use strict";

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const search = /** @type {HTMLInputElement} */ (form.querySelector("input"));
const person = /** @type {HTMLSelectElement} */ (form.querySelector("select"));
const tally = /** @type {HTMLOutputElement} */ (form.querySelector("output"));

/** @param {string} selector */
function all(selector) {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
}

const tasks = all("tr.task").map((row) => ({
  number: row.dataset.tasks,
  words: [row.querySelector(".name")?.textContent, row.dataset.owner].join(" ").toLowerCase(),
  people: [row.dataset.owner, row.dataset.plannedFor],
}));
const parts = all("[data-tasks]");

function filter() {
  const typed = search.value.toLowerCase().split(/\s+/);
  const chosen = tasks
    .filter((task) => typed.every((word) => task.words.includes(word)))
    .filter((task) => person.value === "" || task.people.includes(person.value));
  const numbers = new Set(chosen.map((task) => task.number));
  const isFiltered = chosen.length < tasks.length;
  for (const part of parts) {
    part.hidden = isFiltered && !part.dataset.tasks?.split(" ").some((number) => numbers.has(number));
  }
  tally.value = isFiltered ? `${chosen.length} of ${tasks.length} tasks` : "";
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;
