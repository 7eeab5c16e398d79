"""Printing a function as source, for any language whose expressions nest.

The source holds numbers and fixed names only. A user's text is data, and never code.
"""

from collections.abc import Callable, Iterator
from string import Formatter

from fuzzykb.program.functions import Function, Op

# A compiler's own limit on nesting is far above this.
_DEEPEST = 12


def statements(
    function: Function, template: Callable[[Op], str], results: list[str]
) -> Iterator[tuple[str, str]]:
    """Each name that must be assigned, with its expression. `results` is filled with the results' expressions.

    `template` gives an operation's text, with `{0}` and so on for its arguments. A value that is read once is written
    where it is read, so that a `select`, an `and` or an `or` can skip it.
    """
    templates, reads = [template(operation) for operation in function.ops], [0] * len(function.ops)
    for operation, text in zip(function.ops, templates, strict=True):
        for _, field, _, _ in Formatter().parse(text):
            if field:
                reads[operation.arguments[int(field)]] += 1
    for at in function.results:
        reads[at] += 1
    texts: list[str] = []
    depths: list[int] = []
    for at, (operation, text) in enumerate(zip(function.ops, templates, strict=True)):
        text = text.format(*[texts[argument] for argument in operation.arguments])
        depth = 1 + max((depths[argument] for argument in operation.arguments), default=-1)
        if depth and (reads[at] > 1 or depth > _DEEPEST):
            yield f"v{at}", text
            text, depth = f"v{at}", 0
        texts.append(text)
        depths.append(depth)
    results += [texts[at] for at in function.results]
