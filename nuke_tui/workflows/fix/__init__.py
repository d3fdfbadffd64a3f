"""`fix`: carrying out a run's findings, and ending in a branch."""
