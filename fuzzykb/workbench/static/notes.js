// Errors, findings and firings, beside their lines in the editor.
import * as CM from "../codemirror/index.js";
import { element } from "./panes.js";

class Note extends CM.WidgetType {
  // A fix's places are those of `doc`, the text that it was worked out for.
  constructor(level, text, fixes = [], doc = null) { super(); Object.assign(this, { level, text, fixes, doc }); }

  eq(other) { return other.level === this.level && other.text === this.text && !other.fixes.length && !this.fixes.length; }

  toDOM(view) {
    const note = element(this.level === "firing" ? "span" : "div", { className: `note ${this.level}`, textContent: this.text });
    const buttons = this.fixes.map(({ label, changes }) => element("button", {
      textContent: label,
      onclick: () => {
        if (view.state.doc.eq(this.doc)) view.dispatch({ changes, annotations: CM.isolateHistory.of("full") });
        view.focus();
      },
    }));
    if (buttons.length) note.appendChild(element("div", { className: "fixes" })).append(...buttons);
    return note;
  }
}

function decorations(doc, { line: number, column, width, level, message, fix, fixes }) {
  const line = doc.line(Math.min(Math.max(number, 1), doc.lines));
  if (level === "firing") return [CM.Decoration.widget({ widget: new Note(level, message), side: 1 }).range(line.to)];
  const text = `${level[0].toUpperCase()}${level.slice(1)}: ${message} ${fix ?? ""}`;
  const found = [CM.Decoration.widget({ widget: new Note(level, text, fixes, doc), block: true, side: 2 }).range(line.to)];
  if (column) {
    // The server counts letters, and the editor UTF-16 units.
    const [from, to] = [column - 1, column - 1 + width].map((n) => line.from + [...line.text].slice(0, n).join("").length);
    if (from < to) found.push(CM.Decoration.mark({ class: "is-wrong" }).range(from, to));
  }
  return found;
}

// A set of notes that follows its lines through edits, until it is replaced.
export function noteLayer() {
  const replace = CM.StateEffect.define();
  const field = CM.StateField.define({
    create: () => CM.Decoration.none,
    update(marks, change) {
      const notes = change.effects.find((effect) => effect.is(replace))?.value;
      return notes ? CM.Decoration.set(notes.flatMap((note) => decorations(change.state.doc, note)), true) : marks.map(change.changes);
    },
    provide: (own) => CM.EditorView.decorations.from(own),
  });
  return { replace, field };
}
