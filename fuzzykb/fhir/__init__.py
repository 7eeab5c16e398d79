"""FHIR R4 as a source of patients. docs/fhir.md specifies it.

`files.py` and `bundles.py` give resources one at a time, `binding.py` says which of them each input reads, and
`records.py` keeps those and makes a history of each patient.
"""
