// Numbers and spans, rounded for reading.

/** Four digits, or as many more as it takes not to pass for a whole number, which may be a limit. */
function numberText(number) {
  for (let digits = 4; digits < 10; digits++) {
    const rounded = Number(number.toPrecision(digits));
    if (!Number.isInteger(rounded)) return String(rounded);
    if (Math.abs(number) >= 1000) break;
  }
  return String(Math.round(number));
}

const pointsText = (points) => String(Number(Math.abs(points) >= 1 ? points.toFixed(1) : points.toPrecision(2)));

function percentText(chance) {
  return chance < 0.001 ? "under 0.1%" : chance > 0.999 ? "over 99.9%" : `${(100 * chance).toFixed(1)}%`;
}

function degreeText(degree) {
  return `${Number.isInteger(degree) ? 100 * degree : Math.min(Math.max(Math.round(100 * degree), 1), 99)}%`;
}

/** Null where it has no limit on either side. */
function spanText([low, high], spell = numberText) {
  const [hasLow, hasHigh] = [low > -WORKINGS.noLimit, high < WORKINGS.noLimit];
  if (low === high || (hasLow && hasHigh && spell(low) === spell(high))) return spell(low);
  if (hasLow && hasHigh) return `${spell(low)} to ${spell(high)}`;
  return hasLow ? `at least ${spell(low)}` : hasHigh ? `at most ${spell(high)}` : null;
}

const withUnit = (text, unit) => (unit ? `${text} ${unit}` : text);

function listed(words, joiner = "and") {
  return words.length > 1 ? `${words.slice(0, -1).join(", ")} ${joiner} ${words[words.length - 1]}` : words.join("");
}

/** Text is only ever added as text. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}
