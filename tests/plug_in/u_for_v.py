"""A normaliser from outside varkit, which knows that *vpon* and *vnto* begin with a u; and a tagger."""

import varkit


class UForV:
    def read(self, passage):
        readings = [[("u" + form[1:], 0.9)] if form.startswith(("vn", "vp")) else [] for form in passage.forms]
        return varkit.Readings.of(passage, readings)


class EveryWordANoun:
    def analyse(self, texts):
        return varkit.Analyses.of([("NOUN", token.lower(), 0.3)] for text in texts for token in text)
