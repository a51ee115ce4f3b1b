"""Change-point detection: where the hand or the author changes in one long text."""
