// What one cell means. A reading is a value and a state, and a category's value is its position.

const { KNOWN, AT_LEAST, AT_MOST, OUT_OF_RANGE, UNREADABLE } = SYNTAX.states;
const MARKERS = new Set(SYNTAX.markers);
const AS_IT_IS = [1, 0, 0];
const NOTHING_STATED = { conversion: AS_IT_IS, missing: [] };
const SUPERSCRIPTS = "\u2070\u00b9\u00b2\u00b3\u2074\u2075\u2076\u2077\u2078\u2079\u207b";
const RAISED = new RegExp(`[${SUPERSCRIPTS}]+`, "g");
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

const tidy = (text) => text.normalize("NFKC").replace(/[\s\x1c-\x1f\x85]+/g, " ").trim();

/** Case, width and spacing don't count in a name. */
function nameKey(name) {
  const lower = tidy(String(name).replaceAll("\0", "")).toLowerCase();
  return lower.replaceAll("\u00df", "ss").replaceAll("\u03c2", "\u03c3");
}

/** A raised digit becomes `^` and the digit, so that it doesn't join the number before it. */
function plainText(text) {
  const lowered = (raised) => "^" + [...raised].map((one) => "0123456789-"[SUPERSCRIPTS.indexOf(one)]).join("");
  return tidy(text.replace(RAISED, lowered).replace(/[\u00ba\u02da]/g, "\u00b0"));
}

/** `33,6` is a number, but `1,234` could be either of two, and so is none. */
function parseNumber(key) {
  const text = key.replaceAll("\u2212", "-");
  const plain = (digits) => (SYNTAX.plain.test(digits) ? Number(digits) : null);
  const withPoint = plain(SYNTAX.groupedByCommas.test(text) ? text.replace(/[^\d+\-.]/g, "") : text);
  if (!text.includes(",")) return withPoint;
  const ungrouped = SYNTAX.groupedByPoints.test(text) ? text.replace(/[^\d+\-,]/g, "") : text;
  const withComma = ungrouped.includes(".") ? null : plain(ungrouped.replaceAll(",", "."));
  return withComma === null ? withPoint : withPoint === null ? withComma : null;
}

/** The same for every spelling of one value: `Yes` and `yes`, `1` and `1.0`. */
function identityOf(cell) {
  if (typeof cell === "number") return Math.abs(cell) < SYNTAX.largest ? cell : Infinity;
  const key = nameKey(cell);
  return parseNumber(key) ?? key;
}

function findCategory(categories, cell) {
  const key = nameKey(cell);
  const keys = [key, identityOf(cell), key.replace(/(.)\.$/, "$1"), typeof cell === "boolean" ? +cell : null];
  return categories.get(keys.find((own) => categories.has(own)));
}

function conversionFrom(input, unit) {
  const bare = plainText(unit).replace(/^\((.*)\)$|^\[([^\]]*)\]$/, "$1$2").replace(/ ?\/ ?/g, "/").trim();
  return input.units.get(bare) ?? input.units.get(nameKey(bare).replace(/\.$/, ""));
}

/** Rounded to some significant digits, so that the result can land on a limit. Halves go to the even digit. */
function converted(number, [scale, offset, digits]) {
  if (scale === 1 && offset === 0) return number;
  const exact = number * scale + offset;
  if (!exact || !Number.isFinite(exact)) return exact;
  const size = Math.floor(Math.log10(Math.max(Math.abs(exact), Math.abs(offset))));
  const decimals = Math.min(Math.max(digits - 1 - size, -22), 22);
  const up = POWERS_OF_TEN[Math.max(decimals, 0)];
  const down = POWERS_OF_TEN[Math.max(-decimals, 0)];
  const steps = (exact * up) / down;
  const nearest = Math.round(steps);
  return ((nearest - steps === 0.5 && nearest % 2 ? nearest - 1 : nearest) * down) / up;
}

function nextAfter(number, upward) {
  if (number === 0) return upward ? Number.MIN_VALUE : -Number.MIN_VALUE;
  const floats = new Float64Array([number]);
  new BigInt64Array(floats.buffer)[0] += number > 0 === upward ? 1n : -1n;
  return floats[0];
}

const withinRange = (input, value) => (value >= input.low && value <= input.high ? [value, KNOWN] : [NaN, OUT_OF_RANGE]);

function readNumber(input, stated, given, conversion, sign) {
  if (!sign && (input.missing.includes(given) || stated.missing.includes(given))) return [NaN, input.empty];
  let number = conversion ? converted(given, conversion) : NaN;
  if (!Number.isFinite(number)) return [NaN, UNREADABLE];
  if (!sign) return withinRange(input, number);
  const upward = ">\u2265".includes(sign[0]);
  if (sign === "<" || sign === ">") number = nextAfter(number, upward);
  if (upward ? number > input.high : number < input.low) return [NaN, OUT_OF_RANGE];
  return [Math.min(Math.max(number, input.low), input.high), upward ? AT_LEAST : AT_MOST];
}

/** A result as a laboratory prints it, such as `>11.1 mmol/L H`. */
function readText(input, stated, text) {
  const parts = text.length <= SYNTAX.longest && SYNTAX.quantity.exec(plainText(text));
  const number = parts ? parseNumber(parts[2].toLowerCase()) : null;
  if (number === null) return [NaN, UNREADABLE];
  const ending = parts[3].trim();
  const unit = SYNTAX.flagged.exec(parts[3])[1].trim();
  let conversion = conversionFrom(input, ending);
  const isFlag = (ending === "H" || ending === "L") && conversion?.[0] > SYNTAX.largestLikelyScale;
  if (!conversion || isFlag) conversion = unit ? conversionFrom(input, unit) : stated.conversion;
  return readNumber(input, stated, number, conversion, parts[1]);
}

/** `stated` holds the conversion of a bare number, and the caller's own codes for a missing value. */
function readCell(input, cell, stated) {
  if (typeof cell === "bigint") cell = Number(cell);
  if (cell === null || cell === undefined || Number.isNaN(cell)) return [NaN, input.empty];
  if (typeof cell === "object") {
    return cell instanceof Date && input.isDate ? readDateObject(input, cell) : [NaN, UNREADABLE];
  }
  const key = identityOf(cell);
  if (stated.missing.includes(key)) return [NaN, input.empty];
  const position = input.categories ? findCategory(input.categories, cell) : undefined;
  if (position !== undefined) return [position, KNOWN];
  if (MARKERS.has(key) || input.missing.includes(key)) return [NaN, input.empty];
  if (input.categories) return [NaN, UNREADABLE];
  if (input.isDate) return readDate(input, String(cell));
  if (typeof key === "string") return readText(input, stated, String(cell));
  return readNumber(input, stated, key, stated.conversion, "");
}

/** The value of a number in range, or of a category as the table spells it, which most cells are. */
function plainValue(input, cell) {
  if (input.categories) return input.categories.get(cell);
  const isPlain = typeof cell === "number" && cell >= input.low && cell <= input.high && !input.isDate;
  return isPlain && Math.abs(cell) < SYNTAX.largest && !input.missing.includes(cell) ? cell : undefined;
}
