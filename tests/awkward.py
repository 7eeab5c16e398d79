"""Cells as people and laboratories write them, text that would like to be code, and patients for any file."""

import numpy as np

from fuzzykb.lowering.splitting import Bands
from fuzzykb.model.dates import date_text
from fuzzykb.model.landmarks import corners

# Each output shows what was read of one input.
ECHO = """
input glucose unit "mg/dL" range 0 to 2000 missing 999, "not taken"
input heat unit "C" range 20 to 46
input cells unit "10^9/L" range 0 or more
input hours unit "s"
input bare missing -1
input sex one of female = F or 2, male = M or 1, "Straße" missing 9
input smoker one of yes, no
input flag one of true, false
input born date
input seen date

output glucose_read = glucose
output high = if glucose > 200 then 1 else 0
output low = if glucose < 200 then 1 else 0
output heat_read = heat
output cells_read = cells
output hours_read = hours
output bare_read = bare
output sex_read = if sex is female then 1 else if sex is male then 2 else 3
output smoker_read = if smoker is yes then 1 else 0
output flag_read = if flag is true then 1 else 0
output days = days from born to seen
"""
BLANKS = [None, "", " ", "NA", "n/a", "?", ".", "-", "null", "None", "#N/A", "NaN"]
NUMBERS = [
    0,
    7,
    37.5,
    -1,
    -1.0,
    999,
    2001,
    1e-200,
    1e200,
    "7",
    " 37.5 ",
    "+37",
    ".5",
    "37.",
    "1e2",
    "1E-3",
    "007",
]
NUMBERS += [
    "999",
    "999.0",
    "-1",
    "33,6",
    "0,125",
    "not taken",
    "Not Taken",
    "oops",
    "1e999",
    "inf",
    "0x10",
    "1_0",
]
NUMBERS += [
    ">200",
    ">= 200",
    "<200",
    "<=200",
    "≥200",
    "≤ 36",
    ">2000",
    "<0",
    ">999",
    "<>5",
    ">",
    "1.2.3",
    "--5",
    "5-",
]
NUMBERS += [
    "1,234",
    "120/80",
    "5-10",
    "3A",
    "11.1 mmol/L",
    "11.1mmol/l",
    ">11.1 mmol/L",
    "999 mmol/L",
    "2 g/L",
]
NUMBERS += [
    "100.4 °F",
    "100.4F",
    "38 Cel",
    "7 kg",
    "150 10^9/L",
    "150000 /uL",
    "2 min",
    "2 h",
    "37 mg/dL",
    "0 g/L",
]
NUMBERS += ["210 H", "5 H", "50 L", "210*", "12 mmol/L H", "12 (H)", "1e2e2", "e5", True]
# Beyond what SQL reads, where they are invalid.
RARE_NUMBERS = [
    "1,234.5",
    "1.234,5",
    "1 234",
    "−5",
    "１２",
    "H 210",
    "150 G/L",
    "150 ×10⁹/L".replace("×", "x"),
    "12 mM",
]
RARE_NUMBERS += [
    "11.1 (mmol/L)",
    "11.1 mmol / L",
    "210 ↑",
    "12 mmol/L crit high",
    "1e2 mg/dL",
    "\t7\n",
    "7\u00a0g/L",
]
CATEGORIES = [
    "female",
    "FEMALE",
    " Female ",
    "f",
    "F.",
    2,
    2.0,
    "2",
    "2.0",
    "02",
    1,
    9,
    "9",
    "9.0",
    3,
    0,
    "Straße",
]
CATEGORIES += ["yes", "Y", "n", "No", "TRUE", "false", True, False, "1", "0", "oops", "male?", "t"]
RARE_CATEGORIES = ["STRASSE", "ｆ", "2,0"]
DATES = [
    "2024-03-15",
    "2024-02-29",
    "2023-02-29",
    "2024-13-01",
    "1849-12-31",
    "1850-01-01",
    "2300-01-01",
    "oops",
]
DATES += [
    "2024-03-15 08:30",
    "2024-03-15T23:30:00Z",
    "2024-03-15 08:30:15.5+01:00",
    "20240315",
    20240315,
    "2024/03/15",
]
DATES += ["2024-04-31", "2024-00-10", "0000-00-00", "2024-03-150", "1900-02-29", "2000-02-29"]
RARE_DATES = [
    "15 Mar 2024",
    "March 15th, 2024",
    "15/03/2024",
    "3/15/2024",
    "03/03/2024",
    "03/04/2024",
    "15.3.24",
]
RARE_DATES += [
    "Fri, 15 March 2024 at 8:30 pm",
    "2024-3-5",
    "2024-03-15 25:00",
    "2024-03-15 13 pm",
    "20240315T0830",
    45000,
]

HOSTILE = r"""
about title "</script><script>alert(1)</script> */ -- ' \" \\" version "1'; DROP TABLE patients; --"
  source "<!-- <script> ${alert(1)} {{ 7 * 7 }} {0} %s :a ? $1 /*"
input "it's \"x\"; --" label "<img src=x onerror=alert(1)>" unit "</style>'" range 0 to 10 assume 3 missing "n'a\\"
  term "*/ hi" = rises(2, 8)
input "__proto__" one of "</script>", "back\\", "`${x}`", "o'clock" = "%s"
let "/* `twice` ${x}" = 2 * "it's \"x\"; --"
output "a`b\" ?" one of "'); --", "<b>\\'</b>", "${env:HOME} $$" by first match
  class "'); --" advice "</script><img src=x onerror=alert(1)>"
rule "r' --": if "__proto__" is "</script>" or "/* `twice` ${x}" > 15 then "a`b\" ?" is "'); --"
rule "r\\": if "it's \"x\"; --" is "*/ hi" and "__proto__" is "back\\" then "a`b\" ?" is "<b>\\'</b>"
otherwise "a`b\" ?" is "${env:HOME} $$"
case "'; -- */": "__proto__" = "</script>" expect "a`b\" ?" is "'); --"
"""
HOSTILE_PATIENTS = [
    {'it\'s "x"; --': number, "__proto__": word}
    for number in (1, 7, 9, None, "n'a\\")
    for word in ("</script>", "back\\", "`${x}`", "%s", None)
]


def echo_patients(rare):
    """Each has one awkward cell in every input."""
    numbers, categories, dates = (
        [*BLANKS, *plain, *(more if rare else ())]
        for plain, more in ((NUMBERS, RARE_NUMBERS), (CATEGORIES, RARE_CATEGORIES), (DATES, RARE_DATES))
    )
    return [
        dict.fromkeys(("glucose", "heat", "cells", "hours", "bare"), number)
        | dict.fromkeys(("sex", "smoker", "flag"), categories[at % len(categories)])
        | {"born": "1959-03-15", "seen": dates[at % len(dates)]}
        for at, number in enumerate(numbers)
    ]


def patients_for(kb, count, blanks, seed=0):
    """A third of the numbers lie on a limit or a corner of the file."""
    rng, starts, columns = np.random.default_rng(seed), Bands(kb.model).starts, {}
    for variable in kb.model.inputs:
        marks = [round(x, 6) for x in starts.get(variable.name, ())]
        marks += [x for term in variable.terms for x in corners(term)] + list(variable.seen or ())
        marks = marks or [end for end in variable.bounds if np.isfinite(end)] + [1.0, 100.0]
        spread = rng.uniform(min(marks) * 0.8, max(marks) * 1.2 + 1, count).round(2)
        cells = (
            np.where(rng.random(count) < 1 / 3, rng.choice(marks, count), spread)
            .clip(*variable.bounds)
            .tolist()
        )
        if variable.categories:
            cells = [
                variable.categories[at].label for at in rng.integers(len(variable.categories), size=count)
            ]
        elif variable.is_date:
            cells = list(map(date_text, rng.integers(-9000, 20000, count).tolist()))
        columns[variable.name] = [None if rng.random() < blanks else cell for cell in cells]
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
