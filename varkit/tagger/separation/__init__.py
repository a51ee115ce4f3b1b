"""Word separation: joining what a scribe wrote apart, and splitting what he wrote together."""
