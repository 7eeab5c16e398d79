// What the page says of one patient: the answers, what is missing, and the points behind them.

const URGENCIES = ["critical", "warning", "open"];
const WITHOUT_ANSWER = {
  not_applicable: "does not apply to this patient",
  no_rule: "no answer, since no rule fits",
  unfamiliar: "no answer, since a value is unfamiliar",
};
const labelOf = (name) => FIELDS[PLACES.get(name)]?.label ?? name;
const unique = (items) => [...new Set(items)];

/** The module's own results, with the trace that explains them. */
function assess(readings) {
  const [found, outputs] = run(readings, false);
  const trace = WORKINGS.run(cellArguments(readings));
  const span = (places) => places.map((at) => trace[at]);
  const answers = WORKINGS.outputs.map((output, at) => {
    const places = outputs[at];
    const status = STATUSES[found[places.status]];
    const isAnswered = found[places.answer] >= 0;
    return {
      ...output,
      status,
      isAnswered,
      chosen: output.classes[found[places.answer]],
      number: found[places.scores[0]],
      rule: OUTPUTS[at].rules[found[places.rule]],
      details: detailsOf(found, places),
      options: output.classes.filter((_, own) => trace[output.possible[own]]),
      mayHaveNone: trace[output.possible[output.possible.length - 1]],
      scores: output.scores.map(span),
      value: output.value && span(output.value),
      rows: output.rows[status === "assumed" ? 1 : 0],
      totals: output.totals[status === "assumed" ? 1 : 0].map(span),
    };
  });
  return { answers, span, states: readings.states, surelyApplies: trace[WORKINGS.applies[0]] };
}

/** The answer or, while there is none, what it could be. */
function answerText(answer, { surelyApplies }) {
  const spell = answer.event ? percentText : numberText;
  if (answer.isAnswered) return answer.chosen?.label ?? withUnit(spell(answer.number), answer.unit);
  if (WITHOUT_ANSWER[answer.status]) return WITHOUT_ANSWER[answer.status];
  const { options, classes, value } = answer;
  const isNarrowed = options.length > 0 && options.length < classes.length && !answer.mayHaveNone;
  const extent = value ? spanText(value, spell) : isNarrowed && listed(options.map((own) => own.label), "or");
  if (!extent) return "not known yet";
  const isSingle = value ? value[0] === value[1] : options.length === 1;
  if (isSingle && surelyApplies) return "not known yet";
  return isSingle ? `${withUnit(extent, answer.unit)}, if these rules apply` : `could be ${withUnit(extent, answer.unit)}`;
}

function chanceText({ givesProbabilities, risk, scores, classes, chosen, status }) {
  if (!givesProbabilities || WITHOUT_ANSWER[status]) return null;
  const chance = scores[risk ? risk.position : classes.indexOf(chosen)];
  const text = chance && spanText(chance, percentText);
  return text && (risk ? `Risk of ${risk.name}: ${text}` : `Probability: ${text}`);
}

const toneOf = (answer) => (answer.isAnswered ? (answer.chosen?.urgency ?? "") : "open");

function headline(answer, patient, mark) {
  const lead = answer.event ? `${answer.event}${answer.isAnswered ? " is" : ":"} ` : `${answer.label}: `;
  return element("p", "", lead, element("strong", "", answerText(answer, patient)), mark);
}

/** Any risks, the score and the final answers. The steps between them are left to the tables. */
function leading(answers) {
  const numbers = answers.filter((answer) => answer.value);
  const score = numbers.find((answer) => answer.name === "score") ?? numbers[0];
  return answers.filter((answer) => answer.isFinal || answer.event || answer.chosen?.advice || answer === score);
}

const risksFirst = (answers) => [...answers.filter((own) => own.event), ...answers.filter((own) => !own.event)];

function subjectsOf(answers, ...codes) {
  const details = answers.flatMap((answer) => answer.details).filter(([code]) => codes.includes(code));
  return unique(details.map(([, subject]) => subject)).sort((a, b) => PLACES.get(a) - PLACES.get(b));
}

function gaps({ answers }) {
  const assumed = subjectsOf(answers, "assumed");
  const standIn = (name) => `${labelOf(name)} is taken as ${FIELDS[PLACES.get(name)].assumed}`;
  return {
    invalid: subjectsOf(answers, "out_of_range", "unreadable").map(labelOf),
    missing: subjectsOf(answers, "missing").filter((name) => !assumed.includes(name)).map(labelOf),
    notDone: subjectsOf(answers, "not_done").map(labelOf),
    assumed: assumed.map(standIn),
  };
}

function summary(patient) {
  const shown = leading(patient.answers);
  const { invalid, missing, assumed } = gaps(patient);
  const next = invalid.length ? `Check ${listed(invalid)}` : missing.length ? `${missing.length} missing: ${missing.join(", ")}` : assumed.join("; ");
  const chance = chanceText(shown[shown.length - 1]);
  const marked = (answer) => headline(answer, patient, answer.status === "assumed" && " (assumed)");
  return {
    tone: URGENCIES.find((tone) => shown.some((answer) => toneOf(answer) === tone)) ?? "",
    parts: [...risksFirst(shown.slice(-3)).map(marked), chance && element("p", "", chance), next && element("p", "muted", next)].filter(Boolean),
  };
}

function answerCard(answer, patient) {
  const [chance, { advice, urgency } = {}] = [chanceText(answer), answer.chosen];
  const lead = { critical: "Critical. ", warning: "Warning. " }[urgency];
  return element(
    "div",
    `answer ${toneOf(answer)}`,
    headline(answer, patient),
    chance && element("p", "", chance),
    advice && element("p", "", lead && element("strong", "", lead), advice),
    answer.status === "assumed" && element("p", "muted", "This rests on an assumed value."),
    answer.status === "default" && element("p", "muted", "No rule was strong enough, so this is the default."),
  );
}

function remarks({ answers }) {
  const shownElsewhere = ["missing", "assumed", "not_done", "not_applicable", "rule_open"];
  const details = answers.flatMap((answer) => answer.details).filter(([code]) => !shownElsewhere.includes(code));
  return unique(details.map(([code, subject, words]) => detailText([code, subject && labelOf(subject), words])));
}

/** The row of a table that a patient is surely in. */
function bandText({ bands, unknown, input }, { span, states }) {
  if (states?.[input] === SYNTAX.states.NOT_DONE) return "not done";
  const [words, test] = bands.find(([, own]) => !own || span(own)[1] > 0);
  return !test || span(test)[0] > 0 ? words : unknown;
}

function tableRow(className, label, note, amounts) {
  const heading = element("th", "", label, note && element("small", "", note));
  heading.scope = "row";
  return element("tr", className, heading, element("td", "", ...amounts.map((text) => element("div", "", text))));
}

/** Only the rules that may match, down to the first that surely does. */
function matchingRows({ rows, matchesFrom }, { span }) {
  const made = [];
  for (const { label, note, amounts } of rows) {
    const [isSure, isPossible] = span(amounts[0][0]).map((firing) => firing >= matchesFrom);
    if (isPossible) made.push(tableRow(isSure && !made.length ? "decides" : "", label, note, [isSure && !made.length ? "matches" : "may match"]));
    if (isSure) break;
  }
  return made;
}

function workingRows(answer, patient) {
  if (answer.matchesFrom) return matchingRows(answer, patient);
  const spell = answer.isSum ? (answer.value ? numberText : pointsText) : degreeText;
  const amountText = (span, words) => (answer.isSum ? "" : "holds ") + (spanText(span, spell) ?? "not known") + words;
  const acts = (row) => row.amounts.some(([places]) => patient.span(places).some((end) => end !== 0));
  // A chart is read as a whole, with its rows of 0 points.
  const rows = answer.rows.filter((row) => (answer.isSum && answer.value) || acts(row));
  const made = rows.map((row) => {
    const amounts = row.amounts.map(([places, words]) => amountText(patient.span(places), words));
    const note = row.bands ? bandText(row, patient) : row.note;
    return tableRow(row.rule && row.rule === answer.rule ? "decides" : "", row.label, note, amounts);
  });
  const totals = answer.totals.map((span, at) => amountText(span, answer.value ? "" : ` for ${answer.classes[at].label}`));
  return made.length && totals.length ? [...made, tableRow("total", "Total", null, totals)] : made;
}

function titled(title, tag, items) {
  return items.length ? [element("h2", "", title), element(tag, "", ...items)] : [];
}

function fullResult(patient) {
  const { answers, span } = patient;
  const shown = leading(answers);
  const { missing, assumed, notDone } = gaps(patient);
  const list = (title, texts) => titled(title, "ul", texts.map((text) => element("li", "", text)));
  const applying = answers.filter((answer) => !["not_applicable", "unfamiliar"].includes(answer.status));
  const explained = applying.filter((answer) => shown.includes(answer) || answer.totals.length);
  const formulas = WORKINGS.formulas.filter(({ value }) => span(value)[0] === span(value)[1]);
  const steps = [
    ...(applying.length ? formulas : []).map(({ label, unit, value }) => [label, withUnit(spanText(span(value)), unit)]),
    ...applying.filter((answer) => !shown.includes(answer)).map((answer) => [answer.label, answerText(answer, patient)]),
  ];
  return [
    element("h2", "", "Result"),
    ...risksFirst(shown).map((answer) => answerCard(answer, patient)),
    ...list("Take note", remarks(patient)),
    ...list("Still missing", missing),
    ...list("Assumed", assumed),
    ...list("Not done", notDone),
    ...explained.flatMap((answer) => {
      const title = answer.isSum ? `Points for ${answer.label}` : `Rules for ${answer.label}`;
      return titled(title, "table", workingRows(answer, patient));
    }),
    ...titled("Worked out on the way", "table", steps.map(([label, text]) => tableRow("", label, null, [text]))),
  ];
}
