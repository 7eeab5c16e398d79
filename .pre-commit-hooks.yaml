- id: fuzzykb-test
  name: fuzzykb test
  description: Run the cases in each rule file.
  entry: fuzzykb test
  language: python
  files: \.rules$
- id: fuzzykb-check
  name: fuzzykb check
  description: Find gaps, overlaps and idle rules.
  entry: fuzzykb check
  language: python
  files: \.rules$
- id: fuzzykb-fmt
  name: fuzzykb fmt --check
  description: Refuse a rule file that is not in the standard layout.
  entry: fuzzykb fmt --check
  language: python
  files: \.rules$
