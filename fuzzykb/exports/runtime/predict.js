// Complete patients go through the quick entry of the program, and the others through the general one.

const EMPTY_RESULT = Object.fromEntries(OUTPUTS.flatMap(({ columns }) => Object.values(columns).flat()).map((name) => [name, null]));

/** Each input's state, least and greatest in turn. */
function cellArguments({ values, states }) {
  const found = [];
  values.forEach((value, at) => {
    const state = states?.[at] ?? KNOWN;
    found.push(state, state === AT_MOST ? NaN : value, state === AT_LEAST ? NaN : value);
  });
  return found;
}

/** The program's results, and where each output's stand among them. */
function run(readings, guess) {
  const { complete, general } = ENTRIES[guess ? 1 : 0];
  const found = readings.states ? null : complete.run(readings.values);
  if (found && !found[complete.doubt]) return [found, complete.outputs];
  return [general.run(cellArguments(readings)), general.outputs];
}

/** Each is a code, the name of its subject or null, and its words. */
function detailsOf(found, { notes, details }) {
  const chosen = [];
  for (let at = 0; at < notes.length; at++) {
    if (found[notes[at]]) chosen.push(details[at][found[notes[at]] - 1]);
  }
  return chosen;
}

const detailText = ([, subject, words]) => (subject === null ? words : `${subject} ${words}`);

/**
 * One patient's answers, scores, statuses, rules and details. An input that is left out is missing.
 * @param {Patient} patient
 * @param {Options} [options]
 * @returns {Result}
 */
export function predict(patient, options) {
  const [found, outputs] = run(readPatient(patient, options), options?.guess);
  const result = { ...EMPTY_RESULT };
  for (let at = 0; at < OUTPUTS.length; at++) {
    const { columns, classes, rules } = OUTPUTS[at];
    const places = outputs[at];
    const answer = found[places.answer];
    if (answer >= 0) result[columns.answer] = classes ? classes[answer] : found[places.scores[0]];
    for (let own = 0; own < columns.scores.length; own++) {
      const score = found[places.scores[own]];
      if (!Number.isNaN(score)) result[columns.scores[own]] = score;
    }
    result[columns.status] = STATUSES[found[places.status]];
    if (found[places.rule] >= 0) result[columns.rule] = rules[found[places.rule]];
    const details = detailsOf(found, places);
    result[columns.detail] = details.length ? details.map(detailText).join("; ") : "";
  }
  return result;
}
