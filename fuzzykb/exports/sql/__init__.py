"""A rule file as one SELECT. Only this package needs the extra `export`.

The reading of cells and the model's program make one graph, whose operations `operations.py` adds to. `inlining.py`
flattens and simplifies it, `steps.py` cuts it into named steps, and `printing.py` writes each in a dialect.
"""
