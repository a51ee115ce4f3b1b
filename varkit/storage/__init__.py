"""The model file, its serialiser, and reading and writing plain files. Knows no learner."""
