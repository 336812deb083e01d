"""The typed report of a run, the history of runs, and the forms in which they are shown."""
