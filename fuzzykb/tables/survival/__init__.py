"""Tables of time to an event: reading the follow-up, and preparing the rest for learning."""
