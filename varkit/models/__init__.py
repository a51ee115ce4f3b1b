"""Models as users hold them: finding, loading, training, evaluating and fetching. `packaged` has those of the wheel."""
