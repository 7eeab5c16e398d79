"""Tables whose rows are moments in patients' histories, with a column or a row for each test."""
