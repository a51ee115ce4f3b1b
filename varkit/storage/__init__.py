"""Files on disk: text, tables and the model file. Knows no learner."""
