"""`predict` on a made-up bulk export, beside only parsing its lines with `json`, in CPU time.

    python benchmarks/records.py [PATIENTS] [DAYS]

Each patient has six vital signs and a creatinine on each day.
"""

import json
import random
import resource
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import fuzzykb

AS_OF = datetime(2024, 3, 10, 12, tzinfo=UTC)
TESTS = {
    "8867-4": (40, 140, "/min"),
    "9279-1": (8, 30, "/min"),
    "59408-5": (85, 100, "%"),
    "8480-6": (80, 200, "mm[Hg]"),
    "8310-5": (95, 104, "[degF]"),
    "3151-8": (0, 1, "L/min"),
    "14682-9": (50, 300, "umol/L"),
}


def write_export(folder: Path, patients: int, days: int) -> None:
    rng = random.Random(0)
    with (
        (folder / "Patient.ndjson").open("w") as people,
        (folder / "Observation.ndjson").open("w") as results,
    ):
        for number in range(patients):
            patient = {
                "resourceType": "Patient",
                "id": f"p{number}",
                "gender": "female",
                "birthDate": "1960-01-01",
            }
            print(json.dumps(patient), file=people)
            for day in range(days):
                taken = AS_OF - timedelta(days=day, seconds=rng.randrange(40_000))
                for code, (low, high, unit) in TESTS.items():
                    observation = {
                        "resourceType": "Observation",
                        "id": f"{number}-{day}-{code}",
                        "status": "final",
                        "code": {"coding": [{"system": "http://loinc.org", "code": code}]},
                        "subject": {"reference": f"Patient/p{number}"},
                        "effectiveDateTime": taken.isoformat(),
                        "valueQuantity": {"value": rng.randint(low, high), "unit": unit, "code": unit},
                    }
                    print(json.dumps(observation), file=results)


def main(patients: int = 10_000, days: int = 10) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_export(Path(folder), patients, days)
        start = time.process_time()
        with Path(folder, "Observation.ndjson").open() as lines:
            count = sum(1 for line in lines if json.loads(line))
        print(f"json alone: {time.process_time() - start:.1f} s for {count:,} observations")
        for name in ("news2", "ckd_epi"):
            knowledge, start = fuzzykb.load(name), time.process_time()
            assert len(knowledge.predict(folder, as_of=AS_OF)) == patients
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
            print(f"{name}: {time.process_time() - start:.1f} s, and {peak:.0f} MB at most so far")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
