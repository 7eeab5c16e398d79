"""Seeded damage to texts. Every result must be a model or a diagnostic.

For a long run: `python tests/fuzzing.py rules 600`, with a format's name and the seconds to spend.
"""

import random
import re
import sys
import time
from functools import partial
from pathlib import Path

from random_rules import RandomFile, WithShorthands

import fuzzykb
from fuzzykb.interchange.importing import import_source
from fuzzykb.language import Source

_ODD = [
    *"( ) , : = \" “ ” # \\ - ^ / * < >= ; [ ] ' . 0 -1 1e308 1e-320 1e999 99999999999999999999 nan inf".split(),  # noqa: SIM905
    *("\n", "\0", "\x1b", "血", "\ufeff", "ſ", "٣", "²", "(" * 300, "9" * 5000, '""'),
]


def damaged(text, rng):
    """A few words dropped, doubled, swapped or replaced, or the text cut short."""
    words = re.findall(r"\w+(?:\.\d+)?|\s+|.", text)
    for _ in range(rng.choice([1, 1, 1, 2, 3, 10])):
        at, other = rng.randrange(len(words)), rng.randrange(len(words))
        span, way = slice(at, at + rng.choice([1, 1, 1, 3, 20])), rng.randrange(12)
        if way < 4:
            words[at] = rng.choice(_ODD)
        elif way < 8:
            # A word of the same kind gets past the parser, to the checks behind it.
            alike = [
                word
                for word in words
                if (word[:1].isdigit(), word[:1].isalpha())
                == (words[at][:1].isdigit(), words[at][:1].isalpha())
            ]
            words[at] = rng.choice(alike)
        elif way < 10:
            words[other:other] = words[span]
        elif way < 11:
            words[span] = [""]
        else:
            words = words[: at + 1]
    return "".join(words)


def rule_seeds():
    root = Path(__file__).parents[1]
    ready = [path.read_text("utf-8") for path in sorted(root.glob("rulebases/*/*.rules"))]
    pages = "".join(
        (root / "docs" / f"{page}.md").read_text("utf-8") for page in ("language", "guidelines", "histories")
    )
    manual = re.findall(r"```rules\n(.*?)```", pages, re.DOTALL)
    return (
        [text[:3000].rsplit("\n\n", 1)[0] for text in ready]
        + manual * 3
        + [RandomFile(seed, True).text for seed in range(12)]
        + [WithShorthands(seed).text for seed in range(4)]
    )


def use(kb):
    """A model must also run."""
    kb.test()
    for patient in ({}, {variable.name: 1 for variable in kb.model.inputs}):
        kb.predict_one(patient)
    str(kb.explain(patient))
    if kb.model.tables or kb.model.conditions or kb.model.uses:
        assert kb.diff(fuzzykb.KnowledgeBase(kb.formatted())).same_meaning


def foreign_seeds(form):
    """Our own sample, and the smaller public models where they are beside the checkout."""
    tests = Path(__file__).parent
    paths = [tests / "interchange" / "samples" / f"fever.{form}"] * 4
    paths += sorted(tests.parents[1].glob(f"shared/interchange/**/*.{form}"))
    return [path.read_text("utf-8", "replace") for path in paths if path.stat().st_size < 4000]


def imported(form, text):
    return fuzzykb.KnowledgeBase(import_source(Source(text, f"damaged.{form}"))[0])


FORMATS = {
    "rules": (rule_seeds, fuzzykb.KnowledgeBase),
    **{form: (partial(foreign_seeds, form), partial(imported, form)) for form in ("fis", "fcl", "fll")},
}


def attempts(name, seed=0):
    """Endlessly: whether each damaged text gave a model."""
    seeds, read = FORMATS[name]
    texts, rng = seeds(), random.Random(seed)
    while True:
        text = damaged(rng.choice(texts), rng)
        try:
            kb = read(text)
        except fuzzykb.FuzzyKBError as error:
            assert str(error)
            yield False
        except Exception as error:
            error.add_note(f"while reading: {text!r}")
            raise
        else:
            try:
                use(kb)
            except Exception as error:
                error.add_note(f"while using: {text!r}")
                raise
            yield True


if __name__ == "__main__":
    started, slowest, found = time.process_time(), 0.0, []
    last = started
    for loaded in attempts(sys.argv[1], int(sys.argv[3]) if sys.argv[3:] else 1):
        found.append(loaded)
        slowest, last = max(slowest, time.process_time() - last), time.process_time()
        if last - started > float(sys.argv[2]):
            break
    print(f"{len(found):,} texts, {sum(found):,} of them models; the slowest took {slowest:.2f} s")
