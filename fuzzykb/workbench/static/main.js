// Connects the page's controls to the session.
import { completion } from "./completion.js";
import { Editor } from "./editor.js";
import { FileState } from "./file_state.js";
import { watchHandles } from "./handles.js";
import { connectNewRule } from "./new_rule.js";
import { byId, clearForm, on, showChartOf, warn } from "./panes.js";
import { connectSaving } from "./saving.js";
import { ask } from "./server.js";
import { Session } from "./session.js";

const { rows, keywords } = JSON.parse(byId("settings").textContent);
const saved = await ask("open").catch((error) => { warn(`Not opened: ${error.message}`, []); throw error; });
const patient = { row: rows ? 1 : null, typed: {}, every_rule: false };
const choices = { patient, among: "changed", page: 0 };
const declare = (column, reveal) => session.edit("declare", { column }, reveal).catch(({ message }) => file.report(`Not declared: ${message}`));
const editor = new Editor(byId("editor"), saved.text, {
  keywords, complete: completion(() => session.names, keywords, declare), onChange: () => session.refresh(), onCursor: showChartOf,
});
const file = new FileState(editor, saved);
const session = new Session(editor, file, choices);
const save = connectSaving(session, editor, file);
const nextProblem = () => editor.goToNext(session.problems.map(({ line }) => line));

function choose(target, changes) {
  Object.assign(target, changes);
  session.refresh();
}

function pick(row) {
  if (rows && byId("row").valueAsNumber !== row) byId("row").value = row ?? "";
  clearForm();
  choose(patient, { row, typed: {} });
}

function list(among) {
  byId("among").value = among;
  choose(choices, { among, page: 0 });
}

connectNewRule(session, editor);
watchHandles(byId("charts"), (move, gesture) => session.move(move, gesture), (line) => editor.goTo(line));

on("undo", "click", () => editor.undo());
on("redo", "click", () => editor.redo());
on("find", "click", () => editor.find());
on("problems", "click", nextProblem);
on("first-error", "click", () => editor.goTo(session.problems[0].line, true));

on("row", "input", ({ target }) => pick(target.value ? Math.trunc(target.valueAsNumber) : null));
on("blank", "click", () => pick(null));
on("add-case", "click", () => session.edit("add_case", { patient }).then(
  () => file.report("The case holds this patient's values, and expects today's answer. Check it before you save."),
  ({ message }) => file.report(`No case: ${message}`),
));
on("every-rule", "change", ({ target }) => choose(patient, { every_rule: target.checked }));
for (const event of ["input", "change"]) {
  on("form", event, ({ target: { dataset, value, tagName } }) => {
    if ((tagName === "SELECT") === (event === "change")) choose(patient, { typed: { ...patient.typed, [dataset.name]: value } });
  });
}
on("among", "change", ({ target }) => list(target.value));

on("changes-pane", "click", ({ target }) => {
  const { row, page, line, among } = target.closest("[data-row], [data-page], [data-line], [data-among]")?.dataset ?? {};
  if (row) pick(Number(row));
  if (line) editor.goTo(Number(line), true);
  if (among) list(among);
  if (page) {
    byId("list").scrollTop = 0;
    choose(choices, { page: Number(page) });
  }
});
on("list", "keydown", (event) => {
  const way = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  const button = way && event.target.closest("[data-row]")?.[way]?.querySelector("button");
  if (!button) return;
  event.preventDefault();
  button.focus();
  button.click();
});

addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey ? "Mod-" : "") + event.key?.toLowerCase();
  const isInside = (selector) => event.target.closest?.(selector);
  if (key === "Mod-s") save();
  else if (key === "f8") nextProblem();
  // The editor and a field for text have their own undo.
  else if (!["Mod-z", "Mod-y"].includes(key) || isInside("#editor, input:not([type=checkbox])")) return;
  // From another control of a form, the browser's own undo would reach the text.
  else if (!isInside("#patient-pane, select, dialog")) event.shiftKey || key === "Mod-y" ? editor.redo() : editor.undo();
  event.preventDefault();
});
// The file may have been changed in another window.
addEventListener("focus", () => session.refresh());

session.refresh();
session.inTurn(() => session.problems[0] && editor.goTo(session.problems[0].line));
