// Puts the server's HTML on the page. Its templates have escaped every name and value.
export const byId = (id) => document.getElementById(id);
export const on = (id, event, handler) => byId(id)?.addEventListener(event, handler);
export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const shown = new WeakMap();

// Leaves an unchanged piece alone, and keeps the keyboard's place in a changed one.
export function fill(piece, html) {
  if (!piece || shown.get(piece) === html) return;
  const key = piece.contains(document.activeElement) ? document.activeElement.dataset.key : null;
  piece.innerHTML = html;
  shown.set(piece, html);
  if (key) [...piece.querySelectorAll("[data-key]")].find((part) => part.dataset.key === key)?.focus({ preventScroll: true });
}

function withPieces(parent, count) {
  while (parent.children.length > count) parent.lastElementChild.remove();
  while (parent.children.length < count) parent.append(element("div"));
  return [...parent.children];
}

export function fillCharts(charts) {
  withPieces(byId("charts"), charts.length).forEach((piece, at) => fill(piece, charts[at]));
}

// Only the field that is being typed in keeps its own text, which is the one that the answer used.
export function fillForm(fields, typed) {
  withPieces(byId("form"), fields.length).forEach((piece, at) => {
    const isTyping = piece.contains(document.activeElement) && Object.hasOwn(typed, document.activeElement.dataset.name);
    if (isTyping) shown.delete(piece);
    else fill(piece, fields[at].html);
    piece.dataset.reading = fields[at].reading;
  });
}

// At once, so that nothing is typed after the last patient's digits.
export function clearForm() {
  for (const piece of byId("form").children) {
    shown.delete(piece);
    piece.dataset.reading = "";
    piece.querySelector("[data-name]").value = "";
  }
}

// Old results stay in view, marked, and can't be acted on. No `reason` makes them current again.
export function markStale(reason) {
  document.body.classList.toggle("stale", Boolean(reason));
  for (const mark of document.querySelectorAll(".stale-mark")) mark.textContent = reason ? `Stale: ${reason}` : "";
  for (const part of document.querySelectorAll(".result .content, .result .controls")) part.inert = Boolean(reason);
  byId("add-rule").disabled = Boolean(reason);
}

export function markRow(row) {
  for (const line of document.querySelectorAll("[data-row]")) line.classList.toggle("chosen", Number(line.dataset.row) === row);
}

// Only the pane scrolls: on a phone the page must stay where the text is.
export function showChartOf(line) {
  const pane = byId("charts"), chart = pane.querySelector(`[data-line="${line}"]`)?.closest("figure").getBoundingClientRect();
  if (!chart) return;
  const top = pane.firstElementChild.getBoundingClientRect().bottom, { bottom } = pane.getBoundingClientRect();
  pane.scrollTop += Math.min(chart.top - top, Math.max(0, chart.bottom - bottom));
}

// `offers` names the banner's buttons to show. No `text` hides it.
export function warn(text, offers = ["dismiss"]) {
  byId("alert").hidden = !text;
  if (byId("alert-text").textContent !== text) byId("alert-text").textContent = text ?? "";
  for (const button of byId("alert").querySelectorAll("button")) button.hidden = !offers.includes(button.dataset.act);
}

// The dialog closes once `submit` has succeeded, and shows its refusal otherwise.
export function showDialog(id, submit) {
  const dialog = byId(id), form = dialog.querySelector("form"), refusal = dialog.querySelector(".refusal");
  refusal.textContent = "";
  dialog.querySelector("[data-close]").onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    try {
      await submit(form.elements);
      dialog.close();
    } catch ({ message }) {
      refusal.textContent = sentence(message);
    }
    form.ariaBusy = "false";
  };
  dialog.showModal();
  return form.elements;
}

// A file's name keeps its case.
export const sentence = (text) => text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
