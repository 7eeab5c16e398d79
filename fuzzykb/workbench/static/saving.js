// Saving, loading and downloading. None of them drops a text without asking.
import { byId, element, fill, on, showDialog } from "./panes.js";
import { Stopped, ask } from "./server.js";

const OWN_MACHINE = /^http:\/\/(127\.0\.0\.1|localhost):\d+$/;

export function connectSaving(session, editor, file) {
  const reporting = (failure, offers) => (error) => file.report(`${failure}: ${error.message}`, error instanceof Stopped, offers);

  async function write(action, request) {
    try {
      await session.inTurn(async () => {
        const { copy, ...saved } = await ask(action, { text: editor.text, ...request() });
        file.take(saved);
        if (copy) file.report(`Saved. What was on disk is now in ${copy}.`);
      });
    } finally {
      session.refresh();
    }
  }

  const notSaved = reporting("Not saved", ["save-as", "download", "dismiss"]);
  const replace = (version) => write("save", () => ({ version, keep_copy: true }));

  async function save() {
    await session.inTurn(() => {}); // a point may still be on its way
    if (file.isUnsaved) await write("save", () => ({ version: file.saved.version })).catch(notSaved);
  }

  // Undo brings back the version that the old text began from, or a save would overwrite the newer file.
  function replaceText(text, saved) {
    let other = file.saved;
    file.saved = saved;
    editor.replaceAll(text, () => { [file.saved, other] = [other, file.saved]; });
    session.refresh();
  }

  const load = () => session.inTurn(async () => {
    const saved = { ...(await ask("open")), wasLoaded: true };
    file.report(null);
    replaceText(saved.text, saved);
  });

  async function download(kind) {
    byId("downloads").open = false;
    if (kind !== "text") file.report(`Making the ${kind}…`, false, []);
    const { name, text } = kind === "text" ? { name: file.saved.file, text: editor.text } : await ask("download", { text: editor.text, kind });
    if (kind !== "text") file.report(null);
    element("a", { href: URL.createObjectURL(new Blob([text])), download: name }).click();
  }

  // The text goes straight from tab to tab. In an address it would stay in the browser's history.
  function handOver({ address }) {
    const url = URL.parse(address.value.trim());
    if (!OWN_MACHINE.test(url?.origin)) throw new Error("this is not the address of a workbench on this machine.");
    const tab = open(url);
    addEventListener("message", ({ source, origin }) => {
      if (source === tab && origin === url.origin) tab.postMessage({ text: editor.text, saved: file.saved }, origin);
    });
  }

  if (opener) {
    addEventListener("message", ({ source, origin, data: { text, saved } }) => {
      if (source !== opener || !OWN_MACHINE.test(origin)) return;
      // Another file's text is just an edit to this one.
      replaceText(text, saved.file === file.saved.file ? saved : file.saved);
    });
    opener.postMessage("ready", "*");
  }

  const acts = {
    "compare": async () => {
      const { html, version } = await ask("compare", { text: editor.text });
      fill(byId("both-texts"), html);
      showDialog("compare", () => replace(version));
    },
    "keep-mine": () => replace(file.versionOnDisk).catch(notSaved),
    "save-again": () => replace(null).catch(notSaved),
    "save-as": () => {
      const fields = showDialog("save-as", () => write("save_as", () => ({ name: fields.file.value })));
      fields.file.value = file.saved.file.replace(/(\.rules)?$/i, "_mine.rules");
      fields.file.select();
    },
    "load": () => (file.isEdited ? showDialog("load", load) : load()),
    "hand-over": () => showDialog("hand-over", handOver),
    "dismiss": () => file.report(null),
  };
  addEventListener("click", async ({ target }) => {
    const { act, download: kind } = target.closest("[data-act], [data-download]")?.dataset ?? {};
    if (!target.closest("#downloads")) byId("downloads").open = false;
    try {
      await (kind ? download(kind) : acts[act]?.());
    } catch (error) {
      reporting(kind ? `No ${kind}` : "Not done")(error);
    }
  });
  on("save", "click", save);
  addEventListener("beforeunload", (event) => file.isUnsaved && event.preventDefault());
  return save;
}
