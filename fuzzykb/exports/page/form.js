// The form, read again at every change.

const form = document.getElementById("patient");
// Lines of text that fit a sheet at the full size of type.
const LINES_ON_A_SHEET = 47;

function readField(field, at) {
  const control = form.elements[`field-${at}`];
  // A date that is half typed has no value, but is not blank.
  if (control.validity?.badInput) return [NaN, UNREADABLE];
  const cell = field.cells && control.value ? field.cells[control.value] : control.value || null;
  const conversion = field.conversions[form.elements[`field-${at}-unit`]?.selectedIndex] ?? AS_IT_IS;
  return readCell(INPUTS[at], cell, { conversion, missing: [] });
}

function showNote(field, at, [value, state]) {
  const note = document.getElementById(`field-${at}-note`);
  if (!note) return;
  const problem = field.problems[state];
  const isConverted = state === KNOWN && form.elements[`field-${at}-unit`]?.selectedIndex > 0;
  const isCode = state === INPUTS[at].empty && form.elements[`field-${at}`].value.trim();
  let text = note.dataset.hint;
  if (problem) text = `This ${problem}.`;
  else if (isConverted) text = `That is ${withUnit(numberText(value), INPUTS[at].unit)}.`;
  else if (isCode) text = "This counts as missing.";
  if (note.textContent !== text) note.textContent = text;
  note.classList.toggle("problem", Boolean(problem));
  form.elements[`field-${at}`].setAttribute("aria-invalid", Boolean(problem));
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
    const readings = FIELDS.map(readField);
    readings.forEach((reading, at) => showNote(FIELDS[at], at, reading));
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
form.addEventListener("focusout", (event) => event.target.type === "date" && update());
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => setTimeout(update));
document.getElementById("print").addEventListener("click", () => print());
// A page that the browser brings back may show the next patient the last one's values.
addEventListener("pageshow", (event) => event.persisted && form.reset());
update();
