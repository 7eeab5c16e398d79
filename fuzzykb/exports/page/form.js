// The form, read again at every change.

const form = document.getElementById("patient");
// Lines of text that fit a sheet at the full size of type.
const LINES_ON_A_SHEET = 47;

// A number that stops at its sign or its decimal mark.
const UNFINISHED = /^[<>=\u2264\u2265 ]*[+\-\u2212]?(\d*[.,])?$/;
// Its mark could start the decimals, or part the thousands.
const TWO_WAYS = /^([<>=\u2264\u2265 ]*[+\-]?[1-9]\d{0,2})([.,])(\d{3})$/;
const USES_COMMA = new Intl.NumberFormat(navigator.language).format(1.5).includes(",");

const controlOf = (at) => form.elements[`field-${at}`];
const unitListOf = (at) => form.elements[`field-${at}-unit`];
const readIn = (conversion, at, cell) => readCell(INPUTS[at], cell, { conversion: conversion ?? AS_IT_IS, missing: [] });

/** Why a typed number can't be read yet, if that is so. The phone's own decimal mark is never in doubt. */
function doubtAbout(text) {
  if (text && UNFINISHED.test(text)) return "This number is not finished.";
  const [, whole, mark, rest] = TWO_WAYS.exec(text) ?? [];
  if (mark !== (USES_COMMA ? "." : ",")) return null;
  return `Type ${whole}${rest}, or ${whole}${mark}${rest}0 if you mean decimals.`;
}

function readField(field, at) {
  const control = controlOf(at);
  if (field.cells) return { reading: readIn(null, at, control.value ? field.cells[control.value] : null) };
  const text = tidy(control.value);
  // A date that is half typed has no value, but is not blank.
  const doubt = control.validity.badInput ? "This date is not finished." : doubtAbout(text);
  if (doubt) return { reading: [NaN, UNREADABLE], doubt };
  const cell = text.replace(TWO_WAYS, "$1.$3");
  return { reading: readIn(field.conversions[unitListOf(at)?.selectedIndex], at, cell), cell };
}

function problemText(field, at, { reading: [, state], doubt, cell }) {
  if (doubt || !field.problems[state]) return doubt;
  const fitting = field.units.filter((_, own) => readIn(field.conversions[own], at, cell)[1] <= AT_MOST);
  return `This ${field.problems[state]}.${fitting.length === 1 ? ` Is it in ${fitting[0]}?` : ""}`;
}

/** The 1 of 120 is no mistake. It gives no answer, but nothing turns red until the field is left. */
function isBeingTyped(at, { reading: [, state], cell }) {
  const control = controlOf(at);
  if (document.activeElement !== control) return false;
  const conversion = FIELDS[at].conversions[unitListOf(at)?.selectedIndex] ?? AS_IT_IS;
  const isTooSmall = state === OUT_OF_RANGE && /^\d/.test(cell) && converted(parseNumber(cell), conversion) < INPUTS[at].low;
  return isTooSmall || UNFINISHED.test(control.value.trim());
}

function showNote(field, at, entry) {
  const note = document.getElementById(`field-${at}-note`);
  if (!note) return;
  const [value, state] = entry.reading;
  const problem = !isBeingTyped(at, entry) && problemText(field, at, entry);
  let text = note.dataset.hint;
  if (problem) text = problem;
  else if (state === KNOWN && unitListOf(at)?.selectedIndex > 0) text = `That is ${withUnit(numberText(value), INPUTS[at].unit)}.`;
  else if (state === INPUTS[at].empty && entry.cell) text = "This counts as missing.";
  if (note.textContent !== text) note.textContent = text;
  note.classList.toggle("problem", Boolean(problem));
  controlOf(at).setAttribute("aria-invalid", Boolean(problem));
}

/** The next patient's results come from the same laboratory, and many a number is valid in either unit. */
function keepUnits() {
  for (const option of form.querySelectorAll(".unit option")) option.defaultSelected = option.selected;
}

/** A printed layout can't be measured beforehand, so its lines are estimated. */
function fitOneSheet() {
  const linesOf = (selector, letters) =>
    [...document.querySelectorAll(selector)].reduce((sum, own) => sum + 0.35 + Math.ceil(own.textContent.length / letters), 0);
  const inColumns = linesOf("legend, .field > label", 22) + linesOf("#result :is(h2, p, li)", 45) + linesOf("th", 28) + document.querySelectorAll("small").length / 2;
  const lines = inColumns / 2 + linesOf("h1, header p, footer p", 100);
  document.body.style.setProperty("--shrink", Math.min(1, LINES_ON_A_SHEET / lines));
}

function update() {
  const [banner, result] = ["summary", "result"].map((id) => document.getElementById(id));
  try {
    const entries = FIELDS.map(readField);
    entries.forEach((entry, at) => showNote(FIELDS[at], at, entry));
    const readings = entries.map((entry) => entry.reading);
    const patient = assess({ values: readings.map(([value]) => value), states: readings.map(([, state]) => state) });
    const { tone, parts } = summary(patient);
    banner.className = tone;
    // A screen reader speaks the summary whenever it is replaced.
    if (banner.textContent !== parts.map((part) => part.textContent).join("")) banner.replaceChildren(...parts);
    result.replaceChildren(...fullResult(patient));
  } catch (error) {
    // An earlier result must never stand beside values that it is not for.
    banner.className = "open";
    banner.replaceChildren(`No result: ${error.message}`);
    result.replaceChildren();
  }
  fitOneSheet();
}

form.addEventListener("input", update);
form.addEventListener("change", update);
form.addEventListener("focusout", () => setTimeout(update));
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => {
  keepUnits();
  setTimeout(update);
});
document.getElementById("print").addEventListener("click", () => print());
// A page that the browser brings back may show the next patient the last one's values.
addEventListener("pageshow", (event) => event.persisted && form.reset());
update();
