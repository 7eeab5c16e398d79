"""A rule file and a table whose names are long, accented, quoted or East Asian, and alike at their start."""

import numpy as np
import pandas as pd

from fuzzykb.language.tokens import quoted

DEPTH, VESSELS = (
    f"Belastungselektrokardiogrammstreckensenkung_{end}" for end in ("in_Millimetern", "Gefäßanzahl")
)
PULSE, SEX = "最大心拍数（運動負荷試験中に記録された最高値、毎分の拍数）", 'Sexe "déclaré" à l\'admission'
PAIN = ["典型的な狭心症の痛み", "非典型的な狭心症の痛み", "狭心症ではない胸の痛み", 'mâle "né"']
_ENDINGS = ("ausgeschlossen 健康", "nachgewiesen 冠心病", "möglich", "früh", "spät", "akut")
CLASSES = [f"Koronare Herzkrankheit {ending}" for ending in _ENDINGS]
TERMS = [
    "非常に低い心拍数です",
    "やや低い心拍数です",
    "très élevée à l'effort",
    "très élevée au repos",
    "mittel",
]


def rules(classes=2):
    depth, vessels, pulse, sex, *names = map(quoted, (DEPTH, VESSELS, PULSE, SEX, *CLASSES[:classes]))
    terms = [
        f"  term {quoted(t)} = triangle({at + 90}, {at + 100}, {at + 150})" for at, t in enumerate(TERMS)
    ]
    results = [f'"诊断 résultat" is {name}' for name in names]
    tests = [
        f"{depth} is high",
        f"{pulse} is {quoted(TERMS[2])} and {vessels} >= 2",
        f"{sex} is {quoted(PAIN[3])}",
    ]
    lines = [
        f'about title "{DEPTH}"',
        f'input {depth} unit "mm" range 0 to 10 assume 2 term low = falls(1, 1.5) term high = rises(1, 1.6)',
        f"input {vessels} range 0 to 3",
        f'input {pulse} unit "/min" range 0 to 300',
        *terms,
        f"input {sex} one of {', '.join(map(quoted, PAIN))}",
        f'output "诊断 résultat" one of {", ".join(names)} by points doubling odds every 10',
        f"rule baseline: always {results[0]} with 15 points",
        *(
            f"rule {DEPTH}_{at}: if {tests[at % 3]} then {results[at % (classes - 1) + 1]} with 12 points"
            for at in range(5)
        ),
    ]
    return "\n".join(lines) + "\n"


def table(classes=2, count=600):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            DEPTH: rng.uniform(0, 4, count).round(1),
            VESSELS: rng.integers(0, 4, count),
            PULSE: rng.normal(130, 20, count).round(),
            SEX: rng.choice(PAIN, count),
            "诊断 résultat": rng.choice(CLASSES[:classes], count),
        }
    )
