"""A rule file in the standard layout: the writer's lines, in the file's own order, with its comments."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from typing import cast

from fuzzykb.errors import RulesError
from fuzzykb.language import writer
from fuzzykb.language.lowering import read_model
from fuzzykb.language.source import RuleFileError, Source
from fuzzykb.language.tokens import pieces
from fuzzykb.language.variable_lines import variable_lines
from fuzzykb.language.versions import format_needed
from fuzzykb.model import And, Condition, RuleBase


def format_source(source: Source, model: RuleBase) -> str:
    """Refuses, rather than give a text that means something else or lacks a comment."""
    starts = [statement.start for statement in model.statements]
    lines = _comment_lines(source.text[: starts[0]])
    ends = [*starts[1:], len(source.text)]
    kinds = [*(statement.kind for statement in model.statements), "end"]
    is_listed = False
    for at, written in enumerate(_written(model)):
        text = source.text[starts[at] : ends[at]]
        last = [piece for piece in pieces(text) if not piece[0].startswith("#")][-1].end()
        own, _, after = text[last:].partition("\n")
        block = with_comments(text[:last] + own, written)
        lines += ["", *block] if block[0].startswith("#") and is_listed else block
        between = _comment_lines(after)
        # A comment that a blank line parts from the next statement stays with this one.
        stays = between.index("") if "" in between else len(between) * (kinds[at + 1] == "end")
        heading = kinds[at : at + 2] == ["format", "about"]
        # A list of short inputs reads best as the author grouped it.
        is_listed = kinds[at : at + 2] == ["input"] * 2 and not between and not _has_terms(written)
        lines += between if heading or is_listed else [*between[:stays], "", *between[stays:]]
    result = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n") + "\n"
    _require_same(source, model, result)
    return result


def _has_terms(lines: list[str]) -> bool:
    return lines[-1].startswith("  term ")


def _written(model: RuleBase) -> Iterator[list[str]]:
    declared = {"input": model.inputs, "let": model.lets, "output": model.outputs}
    variables = {kind: writer.written(own) for kind, own in declared.items()}
    rules = {"rule": writer.written(model.rules), "otherwise": writer.written(model.defaults)}
    tables, conditions, uses = iter(model.tables), iter(model.conditions), iter(model.uses)
    applies = model.own_applies
    cases, about, substances = iter(model.cases), iter(model.about), iter(model.substances)
    several = sum(statement.kind == "applies" for statement in model.statements) > 1
    limits = iter(applies.parts if several and isinstance(applies, And) else [applies])
    for statement in model.statements:
        if statement.kind in variables:
            yield variable_lines(next(variables[statement.kind]))
        elif statement.kind in rules:
            yield writer.rule_lines(next(rules[statement.kind]), model)
        elif statement.kind == "table":
            yield writer.table_lines(next(tables), model)
        elif statement.kind == "definition":
            yield writer.condition_lines(next(conditions))
        elif statement.kind == "use":
            yield writer.use_lines(next(uses))
        elif statement.kind == "case":
            yield writer.case_lines(next(cases))
        elif statement.kind == "substance":
            yield writer.substance_lines(next(substances))
        elif statement.kind == "about":
            yield writer.about_lines([next(about) for _ in range(statement.fields)])
        elif statement.kind == "applies":
            yield writer.applies_lines(cast(Condition, next(limits)))
        else:
            yield [f"format {format_needed(model)}"]


def _comment_lines(text: str) -> list[str]:
    """The lines of a stretch that holds only comments. An empty one stands for a blank line."""
    lines = [line[line.index("#") :].rstrip() if "#" in line else "" for line in text.split("\n")]
    return lines if lines[-1] else lines[:-1]


def with_comments(original: str, written: list[str]) -> list[str]:
    """Each comment goes beside the word that it followed, or above the word that it preceded."""
    lines = writer.fitted(written)
    if "#" not in original:
        return lines
    new = [(piece[0], at) for at, line in enumerate(lines) for piece in pieces(line)]
    old = [piece[0] for piece in pieces(original) if not piece[0].startswith("#")]
    keys = [[word.strip('"“„”').casefold() for word in words] for words in (old, [word for word, _ in new])]
    line_of = [0] * len(old)
    for _, start, end, new_start, new_end in SequenceMatcher(
        None, keys[0], keys[1], autojunk=False
    ).get_opcodes():
        for at in range(start, end):
            line_of[at] = new[max(0, min(new_start + at - start, new_end - 1))][1]
    above: defaultdict[int, list[str]] = defaultdict(list)
    beside: dict[int, str] = {}
    words = end = 0
    for piece in pieces(original):
        if not piece[0].startswith("#"):
            words, end = words + 1, piece.end()
            continue
        alone = "\n" in original[end : piece.start()]
        line = line_of[words if alone else words - 1]
        if line in beside:
            above[line].append(beside.pop(line))
        if alone:
            above[line].append(piece[0].rstrip())
        else:
            beside[line] = piece[0].rstrip()
    result = []
    for at, text in enumerate(lines):
        result += [" " * (len(text) - len(text.lstrip())) + comment for comment in above[at]]
        result.append(f"{text}  {beside[at]}" if at in beside else text)
    return result


def _require_same(source: Source, model: RuleBase, result: str) -> None:
    def comments(text: str) -> list[str]:
        return sorted(piece[0].rstrip() for piece in pieces(text) if piece[0].startswith("#"))

    try:
        same = read_model(replace(source, text=result)) == model and comments(result) == comments(source.text)
    except RuleFileError:
        same = False
    if not same:
        raise RulesError(
            f"{source.name} was left as it is: in the standard layout it would not read back the same. "
            "That is a fault in fuzzykb, not in the file.",
            file=source.name,
        )
