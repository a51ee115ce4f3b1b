"""A modern spaCy pipeline and USAS over modernised words, and the way back to the written ones."""
