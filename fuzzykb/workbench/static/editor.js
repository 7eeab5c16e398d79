// The text editor: highlighting, search and completion, and notes beside their lines. It knows nothing of what rules mean.
import * as CM from "../codemirror/index.js";
import { noteLayer } from "./notes.js";

// Room under a line for the note about it, in px.
const NOTE_ROOM = 110;

function highlighting({ statements, shapes, others }) {
  const matcher = new CM.MatchDecorator({
    regexp: /(#.*)|(["“„”](?:[^"“”\\\n]|\\.)*["“”])|((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)|([\p{L}_][\p{L}\p{N}_]*)(\()?/giu,
    decorate(add, from, _to, [, comment, string, number, word, call], view) {
      let kind = comment ? "comment" : string ? "string" : number ? "number" : null;
      if (word) {
        const key = word.toLowerCase();
        const before = view.state.sliceDoc(view.state.doc.lineAt(from).from, from).trim();
        if (!before && statements.includes(key)) kind = "statement";
        else if (/^(rule|input|let|term|output)$/i.test(before)) kind = null; // a keyword may be a name
        else if (others.includes(key) || (call && shapes.includes(key))) kind = "keyword";
      }
      const length = (comment ?? string ?? number ?? word).length;
      if (kind) add(from, from + length, CM.Decoration.mark({ class: `is-${kind}` }));
    },
  });
  return CM.ViewPlugin.define(
    (view) => ({
      marks: matcher.createDeco(view),
      update(update) { this.marks = matcher.updateDeco(update, this.marks); },
    }),
    { decorations: (plugin) => plugin.marks },
  );
}

// Carries a function through the history, to be called whenever its change is undone or redone.
const crossing = CM.StateEffect.define();
const crossings = (change) => change.effects.filter((effect) => effect.is(crossing));

export class Editor {
  #layers = { problems: noteLayer(), firings: noteLayer() };

  constructor(parent, text, { keywords, complete, onChange, onCursor }) {
    const language = { autocomplete: complete, closeBrackets: { brackets: [] }, commentTokens: { line: "#" } };
    this.view = new CM.EditorView({
      parent,
      doc: text,
      extensions: [
        // It leaves Tab alone, so that the keyboard can leave the editor.
        CM.basicSetup, CM.EditorView.lineWrapping, CM.EditorState.languageData.of(() => [language]),
        CM.Prec.highest(CM.keymap.of([{ key: "Mod-.", run: () => this.#focusFix() }])),
        CM.EditorView.contentAttributes.of({ "aria-label": "Rule text" }),
        CM.invertedEffects.of(crossings),
        CM.EditorView.updateListener.of(({ docChanged, selectionSet, view, transactions }) => {
          const replayed = transactions.filter((change) => change.isUserEvent("undo") || change.isUserEvent("redo"));
          for (const { value: onCross } of replayed.flatMap(crossings)) onCross();
          if (docChanged) onChange();
          else if (selectionSet && view.hasFocus) onCursor(this.#line);
        }),
        highlighting(keywords),
        Object.values(this.#layers).map(({ field }) => field),
      ],
    });
    // A browser's own undo, from a field with nothing left to undo, would go on into this text.
    let isOwnKey = true;
    addEventListener("keydown", ({ target }) => { isOwnKey = this.view.contentDOM.contains(target); }, true);
    parent.addEventListener("beforeinput", (event) => {
      if (isOwnKey || !event.inputType.startsWith("history") || event.target !== this.view.contentDOM) return;
      event.preventDefault();
      event.stopPropagation();
    }, true);
    this.view.contentDOM.addEventListener("contextmenu", () => { isOwnKey = true; });
  }

  get text() { return this.view.state.doc.toString(); }
  get canUndo() { return CM.undoDepth(this.view.state) > 0; }
  get canRedo() { return CM.redoDepth(this.view.state) > 0; }
  get #line() { return this.view.state.doc.lineAt(this.view.state.selection.main.head).number; }
  undo() { CM.undo(this.view); }
  redo() { CM.redo(this.view); }
  find() { this.view.state.facet(CM.keymap).flat().find(({ key }) => key === "Mod-f").run(this.view); }

  annotate(name, notes) {
    const effects = [this.#layers[name].replace.of(notes)];
    // The note about the line that is being typed may start below the pane's edge.
    if (this.view.hasFocus && notes.some(({ line, level }) => level === "error" && line === this.#line)) {
      effects.push(CM.EditorView.scrollIntoView(this.view.state.selection.main.head, { yMargin: NOTE_ROOM }));
    }
    this.view.dispatch({ effects });
  }

  // With `joined`, the changes are one undo step with the last, as those of one drag are. `reveal` goes to the last one.
  change(changes, { joined, reveal }) {
    const history = joined ? { userEvent: "input.type.compose" } : { annotations: CM.isolateHistory.of("full") };
    const change = this.view.state.update({ changes, ...history });
    this.view.dispatch(change);
    if (!reveal) return;
    const { from, insert } = changes.at(-1), end = change.changes.mapPos(from, 1);
    this.goTo(this.view.state.doc.lineAt(end - insert.trimStart().length).number);
  }

  replaceAll(text, onCross) {
    const changes = { from: 0, to: this.view.state.doc.length, insert: text };
    this.view.dispatch({ changes, effects: crossing.of(onCross), annotations: CM.isolateHistory.of("full") });
  }

  goTo(number, focus) {
    const { doc } = this.view.state;
    const anchor = doc.line(Math.min(Math.max(number, 1), doc.lines)).from;
    this.view.dispatch({ selection: { anchor }, effects: CM.EditorView.scrollIntoView(anchor, { y: "nearest", yMargin: NOTE_ROOM }) });
    if (focus) this.view.focus();
  }

  goToNext(lines) {
    const sorted = [...lines].sort((a, b) => a - b);
    if (sorted.length) this.goTo(sorted.find((line) => line > this.#line) ?? sorted[0], true);
  }

  #focusFix() {
    const buttons = [...this.view.contentDOM.querySelectorAll(".fixes button")], { head } = this.view.state.selection.main;
    (buttons.find((button) => this.view.posAtDOM(button) >= head) ?? buttons[0])?.focus();
    return true;
  }
}
