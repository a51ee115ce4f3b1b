"""USAS semantic fields, by pymusas's rule-based tagger. It gets entries and never a path, so it fetches nothing."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from sys import intern
from typing import Any

from pymusas.lexicon_collection import LexiconType, MWELexiconCollection
from pymusas.rankers.lexical_match import LexicalMatch
from pymusas.rankers.lexicon_entry import ContextualRuleBasedRanker
from pymusas.rankers.ranking_meta_data import RankingMetaData
from pymusas.taggers.rule_based import RuleBasedTagger
from pymusas.taggers.rules.single_word import SingleWordRule

from varkit.formats.senses import Sense
from varkit.historical.pipeline import ModernToken

UNMATCHED = "Z99"
MAX_PREFIX = 12


class SemanticTagger:
    """The senses of a text's period outrank the general ones, and a shorter period outranks a longer."""

    def __init__(self, senses: Sequence[Sense]) -> None:
        periods: dict[tuple[int, int], list[Sense]] = defaultdict(list)
        for sense in senses:
            if sense.first is not None and sense.last is not None:
                periods[sense.first, sense.last].append(sense)
        shortest_first = sorted(periods, key=lambda period: period[1] - period[0])
        self._periods = {period: _tagger(periods[period], general=False) for period in shortest_first}
        self._general = _tagger([sense for sense in senses if sense.first is None], general=True)

    def tag(self, tokens: Sequence[ModernToken], year: int | None) -> list[ModernToken]:
        """Gives each token its fields, best first, with spaces between."""
        texts, _, lemmas, classes, *_ = map(list, zip(*tokens, strict=True))
        own = [tagger for (first, last), tagger in self._periods.items() if year is not None and first <= year <= last]
        answers = ([" ".join(tags) for tags, _ in tagger(texts, lemmas, classes)] for tagger in (*own, self._general))
        return [
            token._replace(semantic=intern(next((one for one in found if one != UNMATCHED), UNMATCHED)))
            for token, *found in zip(tokens, *answers, strict=True)
        ]


def _tagger(senses: Sequence[Sense], *, general: bool) -> RuleBasedTagger:
    """A later sense replaces an earlier. Only a general one also holds for a word of another class."""
    words = [sense for sense in senses if not sense.is_phrase]
    with_class = {f"{sense.entry}|{sense.pos}": sense.tags.split() for sense in words if sense.pos}
    any_class = {sense.entry: sense.tags.split() for sense in words if general or not sense.pos}
    phrases = IndexedMWERule({sense.entry: sense.tags.split() for sense in senses if sense.is_phrase})
    longest = max((template.count(" ") + 1 for template in phrases.tags), default=1)
    ranker = ContextualRuleBasedRanker(longest, max((template.count("*") for template in phrases.tags), default=0))
    punctuation, numbers = ({"PUNCT"}, {"NUM"}) if general else (set(), set())
    rules: list[Any] = [SingleWordRule(with_class, any_class), phrases]
    return RuleBasedTagger(rules, ranker, punctuation, numbers)


class IndexedMWERule:
    """Finds what pymusas's `MWERule` finds. That tries each template at each word, and reads 700 words a second; here
    an inverted index lists each template under the longest literal prefix among its words."""

    def __init__(self, tags: dict[str, list[str]]) -> None:
        self.tags = tags
        self._by_prefix: dict[str, list[tuple[str, int, int]]] = defaultdict(list)
        for template in tags:
            # The _ stays, so that a whole word is no prefix of a longer one.
            prefixes = [word.partition("*")[0] for word in template.split()]
            offset = max(range(len(prefixes)), key=lambda number: len(prefixes[number].partition("_")[0]))
            self._by_prefix[prefixes[offset][:MAX_PREFIX]].append((template, offset, len(prefixes)))

    def __call__(self, tokens: list[str], lemmas: list[str], classes: list[str]) -> list[list[RankingMetaData]]:
        as_written, as_lemmas = (list(map("_".join, zip(own, classes, strict=True))) for own in (tokens, lemmas))
        versions = {
            LexicalMatch.TOKEN: as_written,
            LexicalMatch.LEMMA: as_lemmas,
            LexicalMatch.TOKEN_LOWER: [word.lower() for word in as_written],
            LexicalMatch.LEMMA_LOWER: [word.lower() for word in as_lemmas],
        }
        found: list[list[RankingMetaData]] = [[] for _ in tokens]
        for version, words in versions.items():
            for template, start, end in self._matches(words):
                wildcards, tags = template.count("*"), tuple(self.tags[template])
                kind = LexiconType.MWE_WILDCARD if wildcards else LexiconType.MWE_NON_SPECIAL
                match = RankingMetaData(kind, end - start, wildcards, False, version, start, end, template, tags)
                for place in range(start, end):
                    found[place].append(match)
        return found

    def _matches(self, words: list[str]) -> list[tuple[str, int, int]]:
        text, starts = " ".join(words) + " ", list(accumulate((len(word) + 1 for word in words), initial=0))
        return [
            (template, place - offset, place - offset + size)
            for place, word in enumerate(words)
            for length in range(min(len(word), MAX_PREFIX) + 1)
            for template, offset, size in self._by_prefix.get(word[:length], ())
            if place >= offset and _pattern(template).match(text, starts[place - offset])
        ]


@cache
def _pattern(template: str) -> re.Pattern[str]:
    return re.compile(MWELexiconCollection.escape_mwe(template) + " ")
