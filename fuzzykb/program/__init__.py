"""Programs as plain data, and the arithmetic, shapes and logic that are written in their operations."""
