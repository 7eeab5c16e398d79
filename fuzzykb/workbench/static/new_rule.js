// The form that adds a rule by its parts. The server writes the text, and shows it before it is added.
import { byId, element, on, sentence, showDialog } from "./panes.js";
import { ask } from "./server.js";

const SIGNS = { ">=": "is at least", ">": "is above", "<=": "is at most", "<": "is below", "=": "equals" };
const shown = ({ name, label }) => (label && label !== name ? `${label} (${name})` : name);
const choice = (text, value) => element("option", { textContent: text, value });
const group = (label, entries) => {
  const list = element("optgroup", { label });
  list.append(...entries.map((entry) => choice(shown(entry), entry.name)));
  return entries.length ? [list] : [];
};

function testsFor(entry) {
  const test = (text, name, value) => choice(text, JSON.stringify({ test: name, value }));
  if (!entry.words) return [test("holds", "holds"), test("does not hold", "fails")];
  return [
    ...["is", "is not"].flatMap((verb) => entry.words.map((word) => test(`${verb} ${word.label ?? word.name}`, verb, word.name))),
    ...(entry.isNumber ? Object.entries(SIGNS).map(([sign, text]) => test(`${text}…`, sign)) : []),
    ...(entry.kind === "input" ? [test("is missing", "missing"), test("is not missing", "known")] : []),
  ];
}

export function connectNewRule(session, editor) {
  const form = byId("new-rule").querySelector("form"), fields = form.elements, refusal = form.querySelector(".refusal");
  const rows = () => [...byId("clauses").children], controlsOf = (row) => row.querySelectorAll("select, input");
  const outputs = () => session.names.variables.filter(({ conclusion }) => conclusion);
  let asked = null;

  function addClause() {
    const row = byId("clause").content.firstElementChild.cloneNode(true), [subject, test] = controlsOf(row);
    const { variables, conditions, columns } = session.names;
    const ofKind = (kind) => variables.filter((own) => own.kind === kind);
    subject.append(
      choice("choose…", ""), ...group("Inputs", ofKind("input")), ...group("Columns of the table", columns),
      ...group("Conditions", conditions), ...group("Formulas", ofKind("formula")), ...group("Outputs", ofKind("output")),
    );
    subject.onchange = async () => {
      const name = subject.value;
      test.replaceChildren();
      try {
        const entry = name && ([...variables, ...conditions].find((own) => own.name === name) ?? await ask("describe", { column: name }));
        if (!entry || name !== subject.value) return void update();
        test.replaceChildren(...testsFor(entry));
        row.querySelector("label span").textContent = entry.unit ?? "";
        update();
      } catch ({ message }) {
        refusal.textContent = sentence(message);
      }
    };
    row.querySelector("button").onclick = () => { row.remove(); update(); };
    byId("clauses").append(row);
    return subject;
  }

  // No answer is chosen beforehand: one that was left unread might be the opposite of what was meant.
  function showOutput() {
    const { words, conclusion: { takesWord, amount, isOrdered } } = outputs().find(({ name }) => name === fields.output.value);
    fields.word.replaceChildren(choice("choose…", ""), ...words.map((word) => choice(word.label ?? word.name, word.name)));
    byId("word-part").hidden = !takesWord;
    byId("amount-part").hidden = !amount;
    byId("amount-part").firstElementChild.textContent = `${amount}:`;
    fields.amount.value = amount === "certainty" || amount === "weight" ? "1" : "";
    fields.first.hidden = !isOrdered;
  }

  function parts() {
    const clauses = rows().map(controlsOf).map(([subject, test, limit]) => {
      if (!test.value) throw new Error("choose what each condition tests.");
      return { subject: subject.value, value: limit.value, ...JSON.parse(test.value) };
    });
    const { output, word, amount, joiner, title, because, first } = fields;
    return {
      clauses, output: output.value, word: word.value, amount: amount.value, joiner: joiner.value,
      name: title.value, because: because.value, first: !first.hidden && Boolean(first.value),
    };
  }

  async function update() {
    rows().forEach((row, at) => {
      const [, test, limit] = controlsOf(row);
      row.firstElementChild.textContent = at ? fields.joiner.value : "If";
      test.hidden = !test.value;
      limit.parentElement.hidden = !(test.value && JSON.parse(test.value).test in SIGNS);
    });
    fields.joiner.hidden = rows().length < 2;
    refusal.textContent = "";
    const own = (asked = {});
    let text, isReady = false;
    try {
      const { changes } = await ask("add_rule", { text: editor.text, ...parts() });
      [text, isReady] = [changes.map(({ insert }) => insert.trim()).join("\n\n"), true];
    } catch ({ message }) {
      text = sentence(message);
    }
    if (own === asked) Object.assign(byId("preview"), { textContent: text, className: isReady ? "" : "muted" });
  }

  fields.output.addEventListener("change", showOutput);
  form.addEventListener("input", update);
  form.addEventListener("change", ({ target }) => target.matches("select") && update());
  on("add-clause", "click", () => { addClause().focus(); update(); });
  on("add-rule", "click", () => {
    if (!outputs().length) return session.file.report("Every output here is a formula or another file's, so no rule can add to it.");
    form.reset();
    byId("clauses").replaceChildren();
    fields.output.replaceChildren(...outputs().map((output) => choice(shown(output), output.name)));
    showOutput();
    addClause();
    update();
    showDialog("new-rule", () => session.edit("add_rule", parts()));
  });
}
