// From a patient's values, by name, to a reading for each input.

const PLACES = new Map(INPUTS.map((input, at) => [input.name, at]));
const KEYS = new Map(INPUTS.map((input, at) => [input.key, [at]]));
const OPTIONS = ["guess", "columns", "units", "missing"];

/** Each input's cell, where the patient has only the inputs' own names. */
function cellsByName(patient) {
  const cells = new Array(INPUTS.length);
  for (const name of Object.keys(patient)) {
    const at = PLACES.get(name);
    if (at === undefined) return null;
    cells[at] = patient[name];
  }
  return cells;
}

/** The inputs that a name stands for, and any unit that it states, as `glucose (mmol/L)` does. */
function inputsNamed(name, places) {
  if (places.has(nameKey(name))) return [places.get(nameKey(name))];
  for (const pattern of [/^(.+?) *[([](.+)[)\]]$/, /^(.+?)(?:, *| in )(.+)$/, /^(.+)_(.+)$/]) {
    const [, bare = "", unit] = pattern.exec(name) ?? [];
    const found = places.get(nameKey(bare));
    if (found?.every((at) => conversionFrom(INPUTS[at], unit))) return [found, unit];
  }
  const names = INPUTS.map((input) => input.name).join(", ");
  throw new RangeError(`"${name}" is not an input, or has a unit that doesn't convert. The inputs are ${names}.`);
}

const pairIn = (cell) => (typeof cell === "string" ? SYNTAX.pair.exec(tidy(cell)) : null);

/** One number of a pair such as `120/80`, with its unit. A lone number could be either, so it is made unreadable. */
function halfOf(cell, side) {
  const pair = pairIn(cell);
  if (pair) return /^\d/.test(pair[side + 1]) ? pair[side + 1] + pair[3] : null;
  return cell === null || cell === undefined || MARKERS.has(nameKey(cell)) ? null : `${cell}/?`;
}

/** The inputs that each name gives. `BP` gives `BP systolic` and `BP diastolic`, as they were learned. */
function placesOfNames(columns) {
  const mapped = new Map(Object.entries(columns ?? {}).map(([name, column]) => [inputsNamed(name, KEYS)[0][0], column]));
  const places = new Map();
  const add = (key, at) => places.set(key, [...(places.get(key) ?? []), at]);
  INPUTS.forEach(({ key, pairKey }, at) => {
    if (mapped.get(at)) add(nameKey(mapped.get(at)), at);
    if (mapped.has(at)) return;
    add(key, at);
    if (pairKey && !KEYS.has(pairKey)) add(pairKey, at);
  });
  return places;
}

function stateUnit(input, stated, unit) {
  const conversion = conversionFrom(input, unit);
  if (!conversion) throw new RangeError(`${input.name} is in ${input.unit ?? "no unit"}, and no conversion from ${unit} is known.`);
  if (stated.conversion !== AS_IT_IS && String(stated.conversion) !== String(conversion)) {
    throw new RangeError(`${input.name} is given two different units.`);
  }
  stated.conversion = conversion;
}

/** Each input's cell, and what the options state of it. */
function statedCells(patient, { columns, units, missing }) {
  const places = placesOfNames(columns);
  const cells = new Array(INPUTS.length);
  const stated = INPUTS.map(() => ({ ...NOTHING_STATED }));
  for (const [name, cell] of Object.entries(patient)) {
    const [found, unit] = inputsNamed(name, places);
    const sides = new Set(found.map((at) => INPUTS[at].side));
    for (const at of found) {
      const { key, pairKey, side } = INPUTS[at];
      if (at in cells) throw new RangeError(`${INPUTS[at].name} is given twice.`);
      const isPair = side !== null && nameKey(name) !== key && (pairIn(cell) || sides.has(1 - side) || nameKey(name) === pairKey);
      cells[at] = isPair ? halfOf(cell, side) : cell;
      const ownUnit = unit ?? /[([](.+)[)\]]$/.exec(nameKey(name) === key ? "" : name)?.[1];
      if (ownUnit) stateUnit(INPUTS[at], stated[at], ownUnit);
    }
  }
  const known = new Map([...KEYS, ...places]);
  for (const [name, unit] of Object.entries(units ?? {})) {
    for (const at of inputsNamed(name, known)[0]) stateUnit(INPUTS[at], stated[at], unit);
  }
  for (const [name, codes] of Object.entries(missing ?? {})) {
    for (const at of inputsNamed(name, known)[0]) stated[at].missing = [codes].flat().map(identityOf);
  }
  return [cells, stated];
}

/** Each input's value, and its state where any is not simply known. */
function readPatient(patient, options) {
  if (patient === null || typeof patient !== "object" || Array.isArray(patient) || patient instanceof Map) {
    throw new TypeError("predict takes one patient, as an object of values by their inputs' names.");
  }
  const wrong = options && Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (wrong) throw new RangeError(`"${wrong}" is not an option. The options are ${OPTIONS.join(", ")}.`);
  const plain = !(options?.columns || options?.units || options?.missing) && cellsByName(patient);
  const [cells, stated] = plain ? [plain] : statedCells(patient, options ?? {});
  const values = [];
  let states = null;
  for (let at = 0; at < INPUTS.length; at++) {
    let value = plain ? plainValue(INPUTS[at], cells[at]) : undefined;
    if (value === undefined) {
      const reading = readCell(INPUTS[at], cells[at], stated?.[at] ?? NOTHING_STATED);
      value = reading[0];
      if (reading[1] !== KNOWN) (states ??= INPUTS.map(() => KNOWN))[at] = reading[1];
    }
    values.push(value);
  }
  return { values, states };
}
