"""The categories that a column's cells declare."""

import re

import numpy as np

from fuzzykb.errors import ColumnError, LimitError, OptionError
from fuzzykb.model import Category, Label
from fuzzykb.model.cells import CategoryFinder, identity, plain
from fuzzykb.model.names import listed, name_key, printable, show, tidy
from fuzzykb.model.positive import says_absent
from fuzzykb.tables.profiling.kinds import grade_in, holds_numbers
from fuzzykb.tables.profiling.options import flag
from fuzzykb.tables.profiling.profiles import ColumnProfile, Word, number_label

MOST_CATEGORIES = 1000
# Beside these, `None` is a program's word for an empty cell and not an answer.
_EITHER_OR = {"yes", "no", "y", "n", "true", "false", "male", "female", "m", "f", "positive", "negative"}
# A `-` in fewer of the rows than this is an empty cell.
_LEAST_DASHES = 0.05
# These say nothing of who has them, however few patients do.
_COMMONPLACE = re.compile(
    r"[a-z]{0,2}\d[a-d+]?|[ivx]{1,4}[a-d]?|[+-]+|(ab?|[bo])[+-]?|\w|none|others?|unknown|trace|(ab)?normal|borderline"
    r"|(very )?(mild|moderate|severe|critical|low|medium|high|poor|fair|good)|[<>≤≥]=? ?[\d.]+"
    r"|obese|(under|over) ?weight|never|former|current|present|absent|left|right|bilateral|both|elective|urgent"
    r"|emergency|(stage|grade|class|type|level|site|cent(er|re)|group)[ _]?(\d{1,2}|[ivx]{1,4})[a-d]?"
    r"|\d[ _.:=-]+(yes|no)"
)
# Markers of a missing value that can also be a word of the table's own.
_WORD_MARKERS = ("na", "n/a", "null", "none")
_OTHER_SPELLINGS = ("y", "n", "true", "false")


def categories_of(column: ColumnProfile, target: bool = False) -> tuple[Category, ...]:
    """In a pandas Categorical's order, or else sorted: numbers first."""
    count = column.distinct
    if count > MOST_CATEGORIES:
        raise LimitError(
            f'"{column.name}" has {count:,} different values; the limit for categories is {MOST_CATEGORIES:,}',
            column=column.name,
        )
    labels = _number_labels(column, target)
    if not holds_numbers(column) or "categorical" in column.asked:
        labels += _word_labels(column, target)
    elif target:  # a last class such as `>3`
        labels += [column.words[key].label for key in sorted(column.limits, key=str)]
    if labels and _dash_is_category(column, labels, target):
        numbers = [label for label in labels if not isinstance(label, str)]
        words = [label for label in labels if isinstance(label, str)]
        labels = [*numbers, *sorted([*words, "-"], key=name_key)]
    if column.ordered_categories:
        order = {identity(cell): at for at, cell in enumerate(map(plain, column.cells)) if cell is not None}
        labels.sort(key=lambda label: order.get(identity(label), len(order)))
    if column.code_words:
        return _with_words(column, labels, target)
    return _with_grades(column, labels) if not target else tuple(map(Category, labels))


def is_commonplace(category: Category) -> bool:
    """Whether a category can be named in a file though few patients have it: a grade, or one that the user named."""
    key = name_key(category.label)
    return category.code is not None or key in _EITHER_OR or bool(_COMMONPLACE.fullmatch(key))


def _dash_is_category(column: ColumnProfile, labels: list[Label], target: bool) -> bool:
    """A `-` means "nothing found" where no other value does, and otherwise "not filled in"."""
    if "-" not in column.texts:
        return False
    if any(str(key).endswith("+") for key in column.words):  # a dipstick's -, +, ++
        return True
    if target and "keep" in column.asked:
        return True
    if any(says_absent(label) or name_key(label) in {*_EITHER_OR, "none"} for label in labels):
        return False
    rows = column.texts["-"].rows
    if not target:
        return rows > column.filled and bool(column.words)
    if rows >= column.filled / len(labels) or len(labels) == 1 or "categorical" in column.asked:
        return True
    if rows < max(3, _LEAST_DASHES * len(column.numbers)):
        return False
    raise ColumnError(
        f'{rows:,} rows have "-" for "{column.name}". If that is a class, use {flag("keep", column.name)}. '
        f"If those rows have no label, use {flag('missing', f'{column.name}=-')}.",
        column=column.name,
    )


def _with_grades(column: ColumnProfile, labels: list[Label]) -> tuple[Category, ...]:
    """Beside the grades 1, 2 and 3, `4 (anaplastic)` stands for a plain 4 too."""
    worded = {label: grade_in(name_key(label)) for label in labels if isinstance(label, str)}
    if len(labels) - len(worded) < 2:
        return tuple(map(Category, labels))
    grades = list(worded.values())
    codes = {w: grade for w, grade in worded.items() if grade is not None and grades.count(grade) == 1}
    # `3a` is a grade of its own.
    codes = {w: grade for w, grade in codes.items() if not re.fullmatch(r"\w\d|[<>≤≥].*|\d\W.?", w)}
    return tuple(Category(label, codes.get(label)) for label in labels if label not in codes.values())  # type: ignore[arg-type]


def _number_labels(column: ColumnProfile, target: bool) -> list[Label]:
    numbers: list[Label] = list(map(number_label, column.levels.tolist()))
    if column.codes is None:
        return numbers
    spelt = column.tally(column.codes[np.isfinite(column.numbers)])
    if column.unit and set(spelt) != set(numbers):  # cells that carry their unit
        return [spelt[key].label for key in sorted(spelt, key=str)]
    texts = [spelt[float(number)].label for number in numbers]
    # A target keeps the caller's text, unless a marker or a stray word is all that made it text.
    own_text = target and not (column.texts and holds_numbers(column))
    if column.is_padded or own_text:
        return [
            text if isinstance(text, str) else number for text, number in zip(texts, numbers, strict=True)
        ]
    return numbers


def _word_labels(column: ColumnProfile, target: bool) -> list[Label]:
    words = dict(column.words)
    if "none" in column.texts and words and not set(words) <= _EITHER_OR:
        words["none"] = column.texts["none"]
    if words and _markers_are_meant(column, target):
        words |= {key: word for key, word in column.texts.items() if key in _WORD_MARKERS}
    for key in _OTHER_SPELLINGS:
        if key in words:
            others = tuple(Category(word.label) for other, word in words.items() if other != key)
            if CategoryFinder(others).find(key) is not None:
                del words[key]
    trusted = "keep" in column.asked or "categorical" in column.asked
    keys = sorted((key for key in words if trusted or not _is_slip(str(key), words, target)), key=str)
    labels = [words[key].label for key in keys]
    # pandas reads a column of True and False as booleans only when nothing else is in it.
    if set(keys) <= {"true", "false"} and (not target or len(column.texts) > len(keys)):
        return [key == "true" for key in keys]
    return labels


def _markers_are_meant(column: ColumnProfile, target: bool) -> bool:
    """Beside a `-`, that is what a target's `--keep` is about."""
    if target and "categorical" in column.asked and not column.code_words:
        return True
    return "keep" in column.asked and not (target and "-" in column.texts)


def may_mean_na(column: ColumnProfile) -> bool:
    """Whether `NA` is a common value, and looks like the others: North America, or no abnormality."""
    marker, words = column.texts.get("na"), column.words
    if marker is None or marker.label != "NA" or marker.rows < max(3, _LEAST_DASHES * len(column.numbers)):
        return False
    are_initials = all(re.fullmatch(r"[A-Z]{1,4}", str(word.label)) for word in words.values())
    is_complete = any(says_absent(str(key)) or key in _EITHER_OR for key in words)
    return bool(words) and not is_complete and (are_initials or len(words) == 1) and not len(column.levels)


def _is_slip(key: str, words: dict[str | float, Word], target: bool) -> bool:
    """A remark typed into one cell, or a commoner value with stray punctuation."""
    word = words.get(key)
    if word is None:
        return False
    bare = words.get(key.rstrip(".,;:!"), word)
    remark = word.rows == 1 and len(key.split()) > (6 if target else 3)
    return remark or bare.rows > word.rows or printable(key) != key


def _with_words(column: ColumnProfile, labels: list[Label], target: bool) -> tuple[Category, ...]:
    categories = [Category(label) for label in labels]
    finder = CategoryFinder(tuple(categories))
    matched, strays = False, []
    for code, word in column.code_words.items():
        at, as_word = finder.find(code), finder.find(word)
        matched |= at is not None or as_word is not None
        if at is not None:
            same = identity(word) == identity(labels[at])
            categories[at] = Category(labels[at]) if same else Category(tidy(word), labels[at])
        elif as_word is not None:
            categories[as_word] = Category(tidy(word), _typed(code))
        elif not target:  # a class needs rows to learn from
            categories.append(Category(tidy(word), _typed(code)))
        else:
            strays.append(show(code))
    if not matched or (strays and any(c.code is None and not isinstance(c.label, str) for c in categories)):
        values = listed([show(label) for label in labels])
        named = f"{listed(strays)}, which is no value" if matched else "no value"
        raise OptionError(f'--words names {named} of "{column.name}", whose values are {values}')
    worded = {name_key(category.label) for category in categories if category.code is not None}
    categories = [c for c in categories if c.code is not None or name_key(c.label) not in worded]
    keys = [name_key(name) for c in categories for name in (c.label, c.code) if name is not None]
    if len(set(keys)) < len(keys) or "" in keys:
        raise OptionError(f'--words must give each value of "{column.name}" a word of its own')
    return tuple(categories)


def _typed(code: Label) -> Label:
    """A code from the command line, where `0` arrives as text."""
    return int(code) if isinstance(code, str) and re.fullmatch(r"0|-?[1-9]\d{0,14}", code) else code
