"""From timed measurements to the cells that a rule file reads. docs/histories.md specifies it.

`series.py` does the work for many patients and times at once, and `patient.py` for one patient at one time.
"""
