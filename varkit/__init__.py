__version__ = "0.1.0"
from varkit.formats.reading import read_corpus
