"""The parser's failures, in a reader's words."""

import difflib
import re

from lark import UnexpectedInput

from fuzzykb.language.source import Fix, Problem, Source
from fuzzykb.language.spelling import free_name
from fuzzykb.model.names import listed, name_key

STATEMENTS = (
    "format",
    "about",
    "use",
    "applies",
    "substance",
    "input",
    "let",
    "condition",
    "table",
    "term",
    "output",
    "rule",
    "otherwise",
    "case",
)

_RESERVED = {"and", "or", "not", "if", "then", "else", "is", "very", "somewhat", "missing", "between"}
_FIELDS = (
    "title",
    "author",
    "version",
    "reviewed",
    "source",
    "note",
    "learned",
    "images",
    "fingerprint",
    "speciality",
    "ages",
)
_KEYWORDS = {
    "FIELD": _FIELDS,
    "BOOLEAN": (),
    "LOCKED": (),
    "COUNT_OF": (),
    "ELAPSED": (),
    "OTHERWISE_ROW": ("otherwise:",),
    "TIME_UNIT": ("minutes", "hours", "days", "weeks"),
    "FOLLOW_UP_UNIT": ("hours", "days", "weeks", "months", "years"),
    "HIGH": ("high from",),
    "_TIMED": ("timed by", "timed from"),
    "ADDS": ("adds to",),
    "VALID": ("valid for",),
    "RESOLVED": ("resolved means",),
    "UNRECORDED": ("unrecorded means",),
    "_UP": ("up to",),
    "EXTREMELY": (),
    "$END": (),
    "_UNIT_POINTS": ("points",),
    "ONE": ("one of",),
    "HIGHER": ("higher suggests",),
    "LOWER": ("lower suggests",),
    "RISES": ("rises with",),
    "FALLS": ("falls with",),
    "ASSUMED": ("assumed within",),
    "SINGLE": ("single winner",),
    "FIRST": ("first match",),
}
_SIGNS = {
    "NAME": "a name",
    "STRING": "text in quotes",
    "NUMBER": "a number",
    "COMPARISON": 'a comparison such as ">="',
    "EQUALS": '"="',
    "LPAR": '"("',
    "RPAR": '")"',
    "COMMA": '","',
    "COLON": '":"',
}
_ARITHMETIC = ("PLUS", "MINUS", "TIMES", "DIVIDE", "CIRCUMFLEX")
# Habits from other languages and from paper, with what to write here. `@` marks where reading stopped.
_HABITS = (
    (r"=@=", 'Write a single "=".'),
    (r"@!=|<@>|@≠", 'Write "is not" for a category, or "not x = 3" for a number.'),
    (r"=@>", 'Write ">=" to compare, or "then" to conclude.'),
    (r"=@<", 'Write "<=".'),
    (r"\*@\*", 'Write "^" for a power.'),
    (r"@&", 'Write "and".'),
    (r"@\|", 'Write "or".'),
    (r"/@/|@//", 'A comment starts with "#".'),
    (r"@[;.](\s|$)", "A statement needs no mark at its end."),
    (r"@['‘’`]", 'Text goes in double quotes: "like this".'),
    (r'@["“„”][^"“”\n]*(\n|$)', "This quote is not closed on its line."),
    (r"\d@,\d|\d,@\d", 'Numbers take a decimal point and no separators, as in "1250.5".'),
    (r"(?i)[<>=≤≥] ?[\d.]+ @(\w+/\w|(mm ?hg|kg|cm|years?|bpm)\b)", "Write the number without its unit."),
    (r"(?i), *(by|unit|range|assume) +@", "Leave out the comma before the last word."),
    (
        r"(?m)^\s*@([<>≤≥]|[\d.]+ ?(-|–|to) ?\d)",
        'A row of a table states one limit, as in "below 9:" or "up to 20:".',
    ),
    (
        r"(?im)^\s*(from|above) [\d.]+ @(to|up|and)\b",
        "A row of a table states one limit. The next row gives the other.",
    ),
    (r"\d ?@%", "Write the number alone. A certainty or a probability is between 0 and 1."),
    (
        r"@\d[\d.]*[^\W\d]",
        "Write a number without its unit, and put a name that starts with a digit in quotes.",
    ),
    (r"[<>=≤≥] ?[\w.]+ ?@[<>≤≥]", 'Write a range as "x between 1 and 5".'),
    (r"\bis @[<>=≤≥]", 'Leave out "is" before a comparison.'),
    (r"(?i)\bis .*@else\b", 'Write the other answer as its own statement, starting with "otherwise".'),
)
_PART_OF_HEADING = re.compile(r'(?i)\brule(?:\s+(?P<name>\w+|"[^"\n]*"))?\s*\Z')
_RULE_BODY = re.compile(
    r'(?i):?\s*(?P<word>always\b|if\b(?=\s*(?P<test>[("]*[\w ]{1,40}?(?="|\s*[^\w ]| (?:and|or|then)\b|$))?))'
)


def explain_failure(
    source: Source, failure: UnexpectedInput, start: int, end: int, stop: int | None
) -> Problem:
    """The problem with the statement from `start` to `end`. `stop` is None when it ends too soon."""
    text = source.text
    accepted = sorted(failure.interactive_parser.accepts())  # type: ignore[no-untyped-call]
    keywords = [
        word
        for terminal in accepted
        if terminal not in _SIGNS and terminal not in _ARITHMETIC
        for word in _KEYWORDS.get(terminal, (terminal.strip("_").replace("_", " ").lower(),))
    ]
    expected = _expected(accepted, keywords)
    if stop is None:
        words = re.compile(r'#.*|("[^"\n]*"|[^\s#]+)').finditer(text, start, end)
        last = [match for match in words if match[1]][-1]
        message = f"This statement is not finished. {expected}"
        return source.problem_at(last.start(), len(last[0]), message)

    found = (re.compile(r'[\w.]{1,40}|"[^"\n]{0,40}"').match(text, stop) or [text[stop]])[0]
    if unnamed := _unnamed_rule(source, start, stop, accepted):
        return unnamed
    around = (
        f"{text[max(start, stop - 80) : stop].replace('@', ' ')}@{text[stop : stop + 400].replace('@', ' ')}"
    )
    habit = next((advice for pattern, advice in _HABITS if re.search(pattern, around)), None)
    by_first_word = {keyword.split()[0]: keyword for keyword in keywords}
    fixes = []
    if habit:
        advice = habit
    elif found.lower() in _RESERVED | {"true", "false"} and "NAME" in accepted:
        advice = f"{expected} It is a reserved word, so as a name it needs quotes."
    elif close := difflib.get_close_matches(found.lower(), by_first_word, n=1, cutoff=0.65):
        advice = f'Did you mean "{by_first_word[close[0]]}"?'
        fixes.append(Fix("replace", stop, stop + len(found), close[0]))
    elif re.search(r"(?i)\b(if|and|or|input|output|rule|term|let|then) +\w+[ -]?@[\w-]", around):
        advice = f"{expected} A name with a space or a hyphen in it needs quotes."
    else:
        advice = expected
    shown = "A quote" if found == '"' else found if found.startswith('"') else f'"{found}"'
    return source.problem_at(stop, len(found), f"{shown} does not fit here. {advice}", *fixes)


def _unnamed_rule(source: Source, start: int, stop: int, accepted: list[str]) -> Problem | None:
    """`if ...` or `always ...` with nothing before it, or only a part of `rule NAME:`."""
    text = source.text
    lead = _PART_OF_HEADING.search(text, max(start, stop - 200), stop)
    body = _RULE_BODY.match(text, stop)
    if not body or not (lead or "RULE" in accepted):
        return None
    name = lead and lead["name"]
    if not name:
        stem = "_".join(word for word in re.findall(r"\w+", body["test"] or "") if word.lower() != "is")
        taken = {name_key(own) for own in re.findall(r"(?i)\brule\s+(\w+)", text)}
        name = free_name(stem if stem[:1].isalpha() else "new_rule", taken)
    begin = lead.start() if lead else stop
    message = f'A rule starts with its name and a colon, as in "rule {name}: {body["word"]} ...".'
    fix = Fix("name_rule", begin, body.start("word"), f"rule {name}: ")
    return source.problem_at(begin, body.end("word") - begin, message, fix)


def _expected(accepted: list[str], keywords: list[str]) -> str:
    options = [f'"{word}"' for word in keywords if word not in STATEMENTS]
    options += [words for sign, words in _SIGNS.items() if sign in accepted]
    if "NAME" in accepted and "STRING" in accepted:
        options.remove(_SIGNS["STRING"])
    if "RULE" in accepted:
        options.append('a new statement, such as "input", "term", "output" or "rule"')
    return f"Expected {listed(options, 'or')}."
