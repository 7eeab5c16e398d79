"""Changing a file to fit a changed model, while all that is the same keeps its text and its comments."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from fuzzykb.language import writer
from fuzzykb.language.formatting import with_comments
from fuzzykb.language.source import Source
from fuzzykb.language.tokens import pieces
from fuzzykb.language.variable_lines import variable_lines
from fuzzykb.language.versions import format_needed
from fuzzykb.model import Rule, RuleBase, Variable
from fuzzykb.model.expressions import variables_in

# The comment lines directly above a statement, and its indent.
_ABOVE = re.compile(r"(?:^[^\S\n]*#.*\n)*^[^\S\n]*\Z", re.MULTILINE)
_MEASURED = re.compile(r"^[^\S\n]*# Support \d.*\n", re.MULTILINE)


def splice(source: Source, old: RuleBase, new: RuleBase) -> str:
    """`new` may differ in `about`, in its variables and in its rules, matched by name.

    An input that the text lacks is written only if something reads it.
    """
    variables = {kind: writer.written(own) for kind, own in _declared(old).items()}
    added_variables = _added_variables(old, new)
    rules, wanted = writer.written(old.rules), {rule.name: rule for rule in writer.written(new.rules)}
    blocks: list[tuple[str, str]] = []
    for kind, lead, text in _statements(source, old):
        if kind in variables:
            was = next(variables[kind])
            blocks += (_block(variable_lines(own)) for own in added_variables.pop(was.name, ()))
            if was.name not in new.variables:
                lead, text = _ABOVE.sub("", lead), ""
            elif was != new.variables[was.name]:
                text = "\n".join(with_comments(text, variable_lines(new.variables[was.name])))
        elif kind == "about":  # they become one, in the place of the first
            lines = with_comments(text, writer.about_lines(new.about))
            is_first = all(earlier != "about" for earlier, _ in blocks)
            text = "\n".join(lines if is_first else [p[0] for p in pieces(text) if p[0].startswith("#")])
        elif kind == "format":
            text = "\n".join(with_comments(text, [f"format {format_needed(new)}"]))
        elif kind == "rule":
            lead, text = _rule_block(lead, text, rule := next(rules), wanted.pop(rule.name, None), new)
        blocks.append((kind, lead + text))
    added = [*wanted.values(), *(rule for rule in new.defaults if rule not in old.defaults)]
    # An input of a file that this one uses can be changed only by declaring it here.
    changed = [v for v in new.inputs if v.origin and v != old.variables[v.name]]
    last = {kind: added_variables.get(f"\0{kind}", []) for kind in variables}
    _insert(blocks, ("input", "let", "output"), list(map(variable_lines, [*last["let"], *last["output"]])))
    _insert(blocks, ("use", "input"), list(map(variable_lines, [*changed, *last["input"]])))
    above_rules = ("input", "let", "definition", "table", "output", "rule")
    _insert(blocks, above_rules, [writer.rule_lines(rule, new) for rule in added])
    if not old.about:
        _insert(blocks, ("format",), [writer.about_lines(new.about)])
    return re.sub(r"\n{3,}", "\n\n", "".join(text for _, text in blocks)).strip("\n") + "\n"


def _declared(model: RuleBase) -> dict[str, tuple[Variable, ...]]:
    return {"input": model.inputs, "let": model.lets, "output": model.outputs}


def _added_variables(old: RuleBase, new: RuleBase) -> dict[str, list[Variable]]:
    """By the variable of their kind that they stand before, or else by a NUL and their kind."""
    counts = Counter(statement.kind for statement in old.statements)
    read = {name for root in new.expressions() for name in variables_in(root)}
    found: dict[str, list[Variable]] = {}
    for kind, own in _declared(new).items():
        present = {variable.name for variable in islice(writer.written(_declared(old)[kind]), counts[kind])}
        waiting: list[Variable] = []
        for variable in writer.written(own):
            if variable.name in present:
                found[variable.name], waiting = waiting, []
            elif kind != "input" or variable.name in read:
                waiting.append(variable)
        found[f"\0{kind}"] = waiting
    return found


def _statements(source: Source, model: RuleBase) -> Iterator[tuple[str, str, str]]:
    """Each statement's kind, what stands before it, and its text with its terms and any comment beside its end."""
    starts = [statement.start for statement in model.statements]
    done = 0
    for statement, start, limit in zip(
        model.statements, starts, [*starts[1:], len(source.text)], strict=True
    ):
        text = source.text[start:limit]
        last = [piece for piece in pieces(text) if not piece[0].startswith("#")][-1].end()
        end = start + last + len(text[last:].partition("\n")[0].rstrip())
        yield statement.kind, source.text[done:start], source.text[start:end]
        done = end
    yield "end", source.text[done:], ""


def _rule_block(lead: str, text: str, was: Rule, now: Rule | None, model: RuleBase) -> tuple[str, str]:
    if now is None:  # its own comment goes with it
        return _ABOVE.sub("", lead), ""
    if now == was and not now.comment:
        return lead, text
    lines = writer.rule_lines(now, model)
    measured = [line for line in lines if line.startswith("#")]
    body = text if now == was else "\n".join(with_comments(text, lines[len(measured) :]))
    return _MEASURED.sub("", lead), "\n".join([*measured, body])


def _insert(blocks: list[tuple[str, str]], after: tuple[str, ...], statements: list[list[str]]) -> None:
    """After the last statement of some kinds, or at the top."""
    at = max((at + 1 for at, (kind, _) in enumerate(blocks) if kind in after), default=0)
    blocks[at:at] = map(_block, statements)


def _block(lines: list[str]) -> tuple[str, str]:
    return "new", "\n\n" + "\n".join(writer.fitted(lines)) + "\n\n"
