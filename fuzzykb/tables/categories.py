"""The categories that a column's cells declare."""

import re

import numpy as np

from fuzzykb.errors import FuzzyKBError
from fuzzykb.model import Category, Label
from fuzzykb.model.cells import CategoryFinder, identity, plain
from fuzzykb.model.names import listed, name_key, printable, show, tidy
from fuzzykb.tables.kinds import holds_numbers
from fuzzykb.tables.profiles import ColumnProfile, Word

MOST_CATEGORIES = 1000
# Beside these, `None` is a program's word for an empty cell and not an answer.
_EITHER_OR = {"yes", "no", "y", "n", "true", "false", "male", "female", "m", "f", "positive", "negative"}
_OTHER_SPELLINGS = ("y", "n", "true", "false")


def categories_of(column: ColumnProfile, target: bool = False) -> tuple[Category, ...]:
    """In a pandas Categorical's order, or else sorted: numbers first."""
    count = len(column.levels) + len(column.words)
    if count > MOST_CATEGORIES:
        raise FuzzyKBError(
            f'"{column.name}" has {count:,} different values; the limit for categories is {MOST_CATEGORIES:,}'
        )
    labels = _number_labels(column, target)
    if not holds_numbers(column) or "categorical" in column.asked:
        labels += _word_labels(column, target)
    if column.ordered_categories:
        order = {identity(cell): at for at, cell in enumerate(map(plain, column.cells)) if cell is not None}
        labels.sort(key=lambda label: order.get(identity(label), len(order)))
    if column.code_words:
        return _with_words(column, labels, target)
    return tuple(Category(label) for label in labels)


def _number_labels(column: ColumnProfile, target: bool) -> list[Label]:
    numbers: list[Label] = [int(n) if n.is_integer() and abs(n) < 1e15 else n for n in column.levels.tolist()]
    if column.codes is None:
        return numbers
    spelt = column.tally(column.codes[np.isfinite(column.numbers)])
    if column.unit and set(spelt) != set(numbers):  # cells that carry their unit
        return [spelt[key].label for key in sorted(spelt, key=str)]
    texts = [spelt[float(number)].label for number in numbers]
    padded = any(isinstance(text, str) and re.match(r"0\d", text) for text in texts)
    # A target keeps the caller's text, unless a marker or a stray word is all that made it text.
    own_text = target and not (column.texts and holds_numbers(column))
    if padded or own_text:
        return [
            text if isinstance(text, str) else number for text, number in zip(texts, numbers, strict=True)
        ]
    return numbers


def _word_labels(column: ColumnProfile, target: bool) -> list[Label]:
    words = dict(column.words)
    if "none" in column.texts and words and not set(words) <= _EITHER_OR:
        words["none"] = column.texts["none"]
    if "-" in column.texts and any(str(key).endswith("+") for key in words):  # a dipstick's -, +, ++
        words["-"] = column.texts["-"]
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
        raise FuzzyKBError(f'--words names {named} of "{column.name}", whose values are {values}')
    worded = {name_key(category.label) for category in categories if category.code is not None}
    categories = [c for c in categories if c.code is not None or name_key(c.label) not in worded]
    keys = [name_key(name) for c in categories for name in (c.label, c.code) if name is not None]
    if len(set(keys)) < len(keys) or "" in keys:
        raise FuzzyKBError(f'--words must give each value of "{column.name}" a word of its own')
    return tuple(categories)


def _typed(code: Label) -> Label:
    """A code from the command line, where `0` arrives as text."""
    return int(code) if isinstance(code, str) and re.fullmatch(r"0|-?[1-9]\d{0,14}", code) else code
