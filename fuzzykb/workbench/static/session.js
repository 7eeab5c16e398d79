// Keeps the results in step with the text: one request at a time, and only the newest state is shown.
import { byId, fill, fillCharts, fillForm, markRow, markStale } from "./panes.js";
import { Stopped, ask } from "./server.js";

const CHECK_AFTER_MS = 250;
const counted = (count, noun) => (count ? [`${count} ${noun}${count > 1 ? "s" : ""}`] : []);

export class Session {
  problems = [];
  names = { variables: [], conditions: [], columns: [] };
  #moves = [];
  #turn = Promise.resolve();
  #waiting = 0;
  #isWanted = false;
  #isMoving = false;
  #checked = null;
  #timer = 0;

  // `file` is the state of the file on disk, and `choices` what the panes should show.
  constructor(editor, file, choices) { Object.assign(this, { editor, file, choices }); }

  refresh() {
    this.file.show();
    // The reply to a move already shows its effect.
    if (this.#isMoving || this.#isWanted) return;
    this.#isWanted = true;
    this.inTurn(() => this.#update()).catch((error) => {
      this.#moves = [];
      markStale("no reply");
      this.file.report(`No results: ${error.message}`, error instanceof Stopped);
    });
  }

  move(move, gesture) {
    const last = this.#moves.at(-1);
    if (last?.gesture !== gesture) this.#moves.push({ move, gesture });
    else last.move = move.steps ? { ...move, steps: move.steps + last.move.steps } : move;
    this.refresh();
  }

  // Jobs run one after another, so that a save has every move in it and no view sees the file between two versions.
  inTurn(job) {
    this.#waiting += 1;
    clearTimeout(this.#timer);
    document.body.ariaBusy = "true";
    const result = this.#turn.then(job);
    this.#turn = result.catch(() => {}).then(() => {
      if (--this.#waiting) return;
      document.body.ariaBusy = "false";
      this.#timer = setTimeout(() => this.#check(), CHECK_AFTER_MS);
    });
    return result;
  }

  // An edit that the server works out. If the text has moved on meanwhile, it is worked out again.
  edit(action, request, reveal = true) {
    return this.inTurn(async () => {
      for (;;) {
        const text = this.editor.text, { changes } = await ask(action, { text, ...request });
        if (text === this.editor.text) return this.editor.change(changes, { reveal });
      }
    });
  }

  async #update() {
    this.#isWanted = false;
    do {
      const { move, gesture } = this.#moves.shift() ?? {};
      const text = this.editor.text, choices = JSON.stringify(this.choices);
      const reply = await ask("view", { text, ...this.choices, move });
      if (text !== this.editor.text) continue;
      if (reply.changes.length) {
        this.#isMoving = true;
        this.editor.change(reply.changes, { joined: gesture.hasChanged });
        this.#isMoving = false;
        gesture.hasChanged = true;
      }
      if (choices === JSON.stringify(this.choices)) this.#show(reply);
    } while (this.#moves.length);
  }

  #show({ version, errors, names, firings, charts, form, panes }) {
    this.file.found(version);
    // A comparison would list the outside change as the user's own edit.
    if (this.file.isOutOfDate) return markStale("the file changed on disk");
    this.names = names;
    markStale(errors.length ? "the text has an error" : null);
    this.editor.annotate("firings", (firings ?? []).map((note) => ({ ...note, level: "firing" })));
    if (errors.length) return this.#showProblems(errors.map((error) => ({ ...error, level: "error" })));
    if (this.problems[0]?.level === "error") this.#showProblems([]);
    if (this.#checked !== this.editor.text) byId("problems").textContent = "Checking…";
    fillCharts(charts);
    fillForm(form, this.choices.patient.typed);
    for (const [id, html] of Object.entries(panes)) fill(byId(id), html);
    markRow(this.choices.patient.row);
  }

  async #check() {
    const text = this.editor.text;
    if (text === this.#checked || document.body.classList.contains("stale")) return;
    const reply = await ask("check", { text }).catch(() => null);
    if (text !== this.editor.text) return;
    if (!reply) return void (byId("problems").textContent = "Not checked");
    this.#showProblems(reply.findings, reply.unsettled);
    this.#checked = text;
  }

  #showProblems(problems, unsettled = []) {
    this.problems = problems;
    this.#checked = null;
    const error = problems.find(({ level }) => level === "error");
    byId("first-error").hidden = !error;
    byId("first-error").textContent = error ? `Line ${error.line}: ${error.message}` : "";
    this.editor.annotate("problems", problems);
    const counts = ["error", "finding", "hint"].flatMap((level) => counted(problems.filter((p) => p.level === level).length, level));
    byId("problems").textContent = (counts.join(", ") || "No findings") + (unsettled.length ? " (search not exhaustive)" : "");
    byId("problems").classList.toggle("worse", problems.some((problem) => problem.level !== "hint"));
  }
}
