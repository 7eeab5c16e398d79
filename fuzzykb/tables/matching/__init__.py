"""From a table's columns to a rule file's inputs."""
