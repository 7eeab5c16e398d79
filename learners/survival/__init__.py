"""Time to an event: a scorecard under proportional hazards. docs/survival.md has the method."""
