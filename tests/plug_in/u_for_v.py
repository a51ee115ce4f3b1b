"""A normaliser and matcher from outside varkit, which knows that *vpon* and *vnto* begin with a u; and a tagger."""

import varkit


class UForV:
    def rank(self, forms, most):
        return [[("u" + form[1:], 0.9)] if form.startswith(("vn", "vp")) else [] for form in forms]

    def read(self, passage):
        return varkit.Readings.of(passage, self.rank(passage.forms, 1))


class EveryWordANoun:
    def analyse(self, texts):
        return varkit.Analyses.of([("NOUN", token.lower(), 0.3)] for text in texts for token in text)
