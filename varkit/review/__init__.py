"""Review projects: the models' readings, an event log of the editor's decisions, and a queue of what to check."""
