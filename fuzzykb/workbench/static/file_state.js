// How the text stands to the file on disk, and what the header and the banner say of that.
import { byId, warn } from "./panes.js";

export class FileState {
  #onDisk;
  #message = null;
  #isStopped = false;

  // `saved` is the name, text and version that the edit began from.
  constructor(editor, saved) {
    this.editor = editor;
    this.take(saved);
  }

  get versionOnDisk() { return this.#onDisk; }
  get isEdited() { return this.editor.text !== this.saved.text; }
  get isDeleted() { return this.#onDisk === null; }
  get isUnsaved() { return this.isEdited || this.isDeleted; }
  get hasConflict() { return this.#onDisk !== this.saved.version; }
  get isOutOfDate() { return this.hasConflict && !this.isUnsaved; }

  take(saved) {
    this.saved = saved;
    this.#onDisk = saved.version;
    this.#message = null;
  }

  found(version) {
    this.#onDisk = version;
    this.#isStopped = false;
    this.show();
  }

  // A message stands until the text changes.
  report(message, isStopped = false, offers = ["dismiss"]) {
    this.#message = message && { message, offers, text: this.editor.text };
    this.#isStopped ||= isStopped;
    this.show();
  }

  show() {
    const [state, isCalm] = this.#state();
    byId("state").textContent = state;
    byId("state").className = isCalm ? "" : "unsaved";
    byId("file").textContent = this.saved.file;
    document.title = `${this.saved.file} · fuzzykb`;
    byId("save").disabled = !this.isUnsaved;
    byId("undo").disabled = !this.editor.canUndo;
    byId("redo").disabled = !this.editor.canRedo;
    warn(...this.#banner());
  }

  #state() {
    if (this.isDeleted) return ["Not on disk"];
    if (this.isEdited) return ["Unsaved changes"];
    if (this.hasConflict) return ["Out of date"];
    return [this.saved.wasLoaded ? "Loaded from disk" : "Saved", true];
  }

  #banner() {
    if (this.#isStopped) return ["The workbench has stopped, so nothing can be saved. Your text is still here.", ["download", "hand-over"]];
    const { message = "", offers = [] } = this.#message?.text === this.editor.text ? this.#message : {};
    if (!this.hasConflict) return [message, offers];
    if (this.isDeleted) return [message || "The file is no longer on disk.", ["save-again", "save-as", "download"]];
    const change = this.isEdited ? "The file changed on disk. Results compare your text with what is there now." : "The file changed on disk.";
    return [message || change, ["compare", "keep-mine", "save-as", "load"]];
  }
}
