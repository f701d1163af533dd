"use strict";
const form = document.getElementById("filters");
const groups = [...document.querySelectorAll("details")];
let searched = "";

// Hides the rows that do not hold the text, in their path or their source. Returns whether any stays.
function search(group, text) {
  let any = false;
  for (const file of group.querySelectorAll(".file")) {
    const byPath = file.querySelector("h3")?.textContent.toLowerCase().includes(text);
    let shown = false;
    for (const row of file.querySelectorAll(".row")) {
      row.hidden = !(byPath || row.lastChild.textContent.toLowerCase().includes(text));
      shown ||= !row.hidden;
    }
    file.hidden = !shown;
    any ||= shown;
  }
  return any;
}

function filter() {
  const { rule, kind } = form.elements;
  const text = form.elements.text.value.toLowerCase();
  for (const group of groups) {
    if (text !== searched) {
      group.lacksText = !search(group, text);
      group.open = text !== "";
    }
    const otherRule = rule.value !== "" && group.dataset.rule !== rule.value;
    const otherKind = kind.value !== "" && group.dataset.kind !== kind.value;
    group.hidden = Boolean(group.lacksText) || otherRule || otherKind;
  }
  searched = text;
  for (const section of document.querySelectorAll("section:not(#verification)")) {
    section.hidden = !section.querySelector("details:not([hidden])");
  }
  document.getElementById("nothing").hidden = groups.some((group) => !group.hidden);
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.elements.unfold.addEventListener("click", () => groups.forEach((group) => (group.open = true)));
form.elements.fold.addEventListener("click", () => groups.forEach((group) => (group.open = false)));
