"""The lines that declare an input, a formula or an output."""

import textwrap
from collections.abc import Sequence

from fuzzykb.language.phrases import (
    formula_text,
    shape_text,
    summands,
    window_text,
)
from fuzzykb.language.risks import event_text
from fuzzykb.language.tokens import quoted, spelt
from fuzzykb.model import (
    Category,
    Formula,
    Input,
    Label,
    Let,
    Output,
    Variable,
)
from fuzzykb.model.names import printable, show, span_words

WIDTH = 100


def variable_lines(variable: Variable) -> list[str]:
    words = [_opening(variable)]
    if isinstance(variable, Input) and variable.window:
        # All else is its source's.
        variable = Input(
            variable.name,
            None,
            variable.terms,
            comment=variable.comment,
            optional=variable.optional,
            display=variable.display,
        )
    if variable.display is not None:
        words.append(f"label {quoted(variable.display)}")
    if variable.unit is not None:
        words.append(f"unit {quoted(variable.unit)}")
    if isinstance(variable, Input) and variable.measures:
        words.append(f"measures {spelt(variable.measures.name)}")
    if variable.categories:
        words.append(f"one of {', '.join(map(category_text, variable.categories))}")
    if isinstance(variable, Input | Output) and variable.range:
        words.append(f"range {span_words(variable.range)}")
    if isinstance(variable, Input):
        words += _input_clauses(variable)
    elif isinstance(variable, Output):
        words += _output_clauses(variable)
    width = max((len(spelt(term.name)) for term in variable.terms), default=0)
    terms = [f"  term {spelt(term.name):<{width}} = {shape_text(term)}" for term in variable.terms]
    below = [*_limit_lines(variable), *_code_lines(variable)] if isinstance(variable, Input) else []
    opening = _joined([word for word in words if word])
    return [*comment_lines(variable.comment), opening, *below, *_meaning_lines(variable), *terms]


def _opening(variable: Variable) -> str:
    name = spelt(variable.name)
    if isinstance(variable, Input):
        return f"input {name} = {window_text(variable.window)}" if variable.window else f"input {name}"
    assert isinstance(variable, Let | Output)
    keyword = "let" if isinstance(variable, Let) else "output"
    return f"{keyword} {name} = {_folded(variable.formula)}" if variable.formula else f"{keyword} {name}"


def _joined(clauses: list[str]) -> str:
    """A label may make a declaration too long for one line, so what follows it can start another."""
    text = clauses[0]
    is_labelled = any(clause.startswith(("label ", "valid for ")) for clause in clauses)
    for clause in clauses[1:]:
        width = len(text.rpartition("\n")[2]) + 1 + len(clause.partition("\n")[0])
        text += f"\n  {clause}" if is_labelled and width > WIDTH else f" {clause}"
    return text.replace(" \n", "\n")


def _code_lines(variable: Input) -> list[str]:
    lines = [
        f"  {system} {', '.join(quoted(code) for own, code in variable.codes if own == system)}"
        for system in dict.fromkeys(system for system, _ in variable.codes)
    ]
    meanings = {"unrecorded": variable.unrecorded, "resolved": variable.resolved}
    return [
        *lines,
        *(f"  {word} means {spelt(label)}" for word, label in meanings.items() if label is not None),
    ]


def _meaning_lines(variable: Variable) -> list[str]:
    lines = []
    for category in variable.categories:
        words = ["  class" if isinstance(variable, Output) else "  category", spelt(category.label)]
        if category.display is not None:
            words.append(f"label {quoted(category.display)}")
        if category.urgency:
            words.append(f"urgency {category.urgency}")
        if words[2:] or category.advice is not None:
            lines.append(" ".join(words))
        if category.advice is not None:
            first, *rest = _in_parts(category.advice, WIDTH - len('    advice ""'))
            lines += [f"    advice {quoted(first)}", *(f"           {quoted(part)}" for part in rest)]
    return lines


def _in_parts(text: str, width: int) -> list[str]:
    """Parts that give the text again when single spaces join them."""
    first, *words = text.split(" ")
    parts = [first]
    for word in words:
        if len(parts[-1]) + 1 + len(word) > width:
            parts.append(word)
        else:
            parts[-1] += f" {word}"
    return parts


def _folded(formula: Formula) -> str:
    """A long sum gets a line for each of its parts."""
    text = formula_text(formula)
    return "\n    ".join(summands(formula)) if len(text) > WIDTH else text


def category_text(category: Category) -> str:
    word, *codes = map(spelt, category.spellings)
    return f"{word} = {' or '.join(codes)}" if codes else word


def _input_clauses(variable: Input) -> list[str]:
    clauses = ["date"] if variable.is_date else []
    if variable.missing:
        clauses.append(f"missing {', '.join(map(cell_text, variable.missing))}")
    if variable.assume is not None:
        clauses.append(f"assume {spelt(variable.assume) if variable.categories else show(variable.assume)}")
    if variable.usually:
        clauses.append(f"usually {usual_words(variable)}")
    if variable.optional:
        clauses.append("optional")
    if variable.valid_for:
        clauses.append(f"valid for {variable.valid_for}")
    return clauses


def usual_words(variable: Input) -> str:
    return _labels(variable.usually) if variable.categories else " to ".join(map(show, variable.usually))


def _labels(labels: Sequence[Label]) -> str:
    return ", ".join(map(spelt, labels))


def _limit_lines(variable: Input) -> list[str]:
    if not variable.seen:
        return []
    classes = [f", and {span_words((low, high))} in {spelt(label)}" for label, low, high in variable.seen_in]
    sides = {"lower": variable.lower_suggests, "higher": variable.higher_suggests}
    return [
        f"  seen {span_words(variable.seen)}{''.join(classes)}",
        *(f"  {side} suggests {_labels(labels)}" for side, labels in sides.items() if labels),
    ]


def _output_clauses(output: Output) -> list[str]:
    clauses = [] if output.formula else [f"by {output.reasoning}"]
    if output.doubling:
        clauses.append(f"doubling odds every {show(output.doubling)}")
    if output.tolerance is not None:
        clauses.append(f"assumed within {show(output.tolerance)}")
    if output.high_from is not None:
        clauses.append(f"\n  high from {show(output.high_from)}")
    if output.event:
        clauses.append(f"\n  predicts {event_text(output.event)}")
    if output.positive is not None:
        clauses.append(f"\n  positive {spelt(output.positive)}")
    for way, names in (("rises", output.rises_with), ("falls", output.falls_with)):
        if names:
            clauses.append(f"\n  {way} with {_labels(names)}")
    if output.threshold:
        clauses.append(
            f"\n  choose {spelt(output.threshold[0])} from probability {show(output.threshold[1])}"
        )
    if output.head_starts:
        clauses.append(f"\n  favour {head_starts_text(output.head_starts)}")
    for step, options in output.choices.items():
        if output.operator(step) != options[0]:
            start = "" if step in ("and", "or") else "\n  "
            clauses.append(f"{start}using {output.operator(step)} for {step}")
    return [" ".join(clauses).replace(" \n", "\n")]


def head_starts_text(head_starts: Sequence[tuple[Label, float]]) -> str:
    return ", ".join(f"{spelt(label)} by {show(points)} points" for label, points in head_starts)


def comment_lines(text: str) -> list[str]:
    lines = [line for paragraph in text.splitlines() for line in textwrap.wrap(paragraph, WIDTH - 2)]
    return [f"# {printable(line)}" for line in lines]


def cell_text(cell: Label | None) -> str:
    return "missing" if cell is None else show(cell) if isinstance(cell, float) else spelt(cell)
