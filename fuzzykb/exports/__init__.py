"""A rule file as code that runs without Python: SQL, a JavaScript module, and a calculator page.

The reasoning is printed from the model's one program. Only the reading of cells is written again, from printed tables.
"""
