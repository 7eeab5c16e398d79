// Dates as people write them. A date's value is its number of days from 1 January 1970.

const DAY = 86_400_000;

/** `new Date("2024-03-15")` is midnight in UTC. Any other moment counts by the local calendar. */
function readDateObject(input, date) {
  if (Number.isNaN(date.getTime())) return [NaN, UNREADABLE];
  const local = date.getTime() - date.getTimezoneOffset() * 60_000;
  return withinRange(input, Math.floor((date.getTime() % DAY ? local : date.getTime()) / DAY));
}

function readDate(input, text) {
  const days = [...new Set(possibleDays(text))].filter((day) => day !== null);
  if (days.length > 1) {
    const ways = days.map((day) => new Date(day * DAY).toISOString().slice(0, 10)).join(" or ");
    throw new RangeError(`the date "${text.trim()}" could be ${ways}. Write dates in one of those forms.`);
  }
  return days.length ? withinRange(input, days[0]) : [NaN, UNREADABLE];
}

function possibleDays(text) {
  let key = text.toLowerCase().trim().replace(/\s+/g, " ");
  if (key.length > DATES.longest) return [];
  const compact = DATES.compact.exec(key);
  if (compact) {
    const [, year, month, day, hour, minute, second = "00", zone = ""] = compact;
    key = `${year}-${month}-${day}` + (hour ? ` ${hour}:${minute}:${second}${zone}` : "");
  }
  const clock = DATES.clock.exec(key);
  const words = key.slice(0, clock?.index).replace(DATES.weekday, "");
  const fields = DATES.fields.exec(words.replace(/(\d)(st|nd|rd|th)\b( of)?/g, "$1"));
  if ((clock && !isTimeOfDay(clock.groups)) || !fields || /^\d+$/.test(words)) return [];
  const [, first, middle, last] = fields;
  if (!/\d{4}/.test(words)) {
    if (daysOf("2000", middle, first) ?? daysOf("2000", first, middle) ?? daysOf("2000", middle, last)) {
      throw new RangeError(`the date "${text.trim()}" has no century. Write the year with four digits.`);
    }
    return [];
  }
  if (/^\d{4}$/.test(first)) return [daysOf(first, middle, last)];
  return [daysOf(last, middle, first), daysOf(last, first, middle)];
}

function daysOf(year, month, day) {
  const number = DATES.months.get(month) ?? Number(month);
  const date = new Date(0);
  date.setUTCFullYear(Number(year), number - 1, Number(day));
  const exists = date.getUTCMonth() === number - 1 && date.getUTCDate() === Number(day);
  return year.length === 4 && Number(year) && exists ? date.getTime() / DAY : null;
}

function isTimeOfDay({ hour, minute = "0", second = "0", half }) {
  const seconds = Number(second.replace(",", "."));
  if (minute > 59 || seconds >= 61) return false;
  return half ? hour <= 12 && (hour % 12) * 3600 + minute * 60 + seconds <= 43_200 : hour * 3600 + minute * 60 + seconds <= 86_400;
}
