"""A tagger as the API hands it out: from a file, a model's name or a plug-in."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from varkit.corpus.document import Document
from varkit.corpus.split import Split
from varkit.corpus.tagged import Tagged
from varkit.corpus.texts import Texts, one_text
from varkit.engine.matching.key_index import KeyRules
from varkit.engine.variants.letters import FORMAT_3_VOWELS
from varkit.engine.variants.rules import Rule
from varkit.errors import InputError, UsageError
from varkit.models.base import Model, piped
from varkit.models.catalogue import entry_point, find_model, resolve_plug_in
from varkit.storage.files import PathLike
from varkit.storage.model_file import damage_reported, misfit_reported, read_model
from varkit.storage.records import checked, from_tree, to_tree
from varkit.tagger.analyses import Analyses, Tagger
from varkit.tagger.batch import TaggedBatch
from varkit.tagger.candidates.lexicon import folded
from varkit.tagger.model import TrainedTagger
from varkit.tagger.overrides import TagDecisions, apply_decisions, without_punctuation
from varkit.tagger.separation.pieces import Pieces, written_pieces
from varkit.tagger.separation.separator import Separator

KIND = "tagger"
METHODS = "varkit.tagger_methods"
DEFAULT_METHOD, COMBINED = "default", "combined"
STRANGE_SHARE, SAMPLE, MIN_SAMPLE = 0.45, 500, 20  # of a text's first words, unknown to a model of its language


@dataclass(frozen=True, repr=False)
class TaggerModel(Model):
    """A tagger with its manifest. `seen` are the folded forms that it was trained on, if those are known."""

    tagger: Tagger
    manifest: dict[str, Any]
    separator: Separator | None = None
    seen: list[str] | None = None
    decisions: TagDecisions = field(default_factory=dict)

    @property
    def is_plug_in(self) -> bool:
        return self.seen is None

    def tag(self, text: str, *, tokenised: bool = False, separate: bool = True) -> Tagged:
        """One text in memory."""
        return self.apply([one_text(text)], tokenised=tokenised, separate=separate)[0]

    def pipe(self, texts: Texts, *, tokenised: bool = False, separate: bool = True) -> Iterator[Tagged]:
        """A result for each text, in order."""
        return piped(texts, partial(self.apply, tokenised=tokenised, separate=separate))

    def apply(self, documents: Sequence[Document], *, tokenised: bool = False, separate: bool = True) -> list[Tagged]:
        splits = [Split.of(document, tokenised=tokenised, punctuation=True) for document in documents]
        batch = self.batch([document.text for document in documents], splits, separate=separate)
        return [Tagged(document, batch, number) for number, document in enumerate(documents)]

    @misfit_reported
    def batch(self, sources: Sequence[str], splits: Sequence[Split], *, separate: bool = True) -> TaggedBatch:
        pieces = self.revise(self.separator.first_estimate(splits)) if self.separator and separate else None
        batch = TaggedBatch(sources, splits, pieces or written_pieces(splits))
        batch.analyses = self.analyse(batch.texts)
        return batch

    def revise(self, pieces: Pieces) -> Pieces:
        if self.separator and isinstance(self.tagger, TrainedTagger):
            return self.separator.revise(pieces, self.tagger)
        return pieces

    @misfit_reported
    def analyse(self, texts: Sequence[Sequence[str]], **options: Any) -> Analyses:
        def analyse_checked(own: Sequence[Sequence[str]]) -> Analyses:
            found, words = self.tagger.analyse(own, **options), sum(map(len, own))
            if not isinstance(found, Analyses):
                raise UsageError(f"A tagger must return varkit.Analyses.of(...); got a {type(found).__name__}.")
            if len(found) != words:
                raise InputError(f"The tagger gave {len(found):,} lists of readings for {words:,} words.")
            if (found.tags >= len(found.tag_names)).any() or (found.lemmas >= len(found.lemma_names)).any():
                raise ValueError("a reading has no name")  # names are looked up later, where it could not be explained
            return found

        knows_punctuation = self.manifest.get("training", {}).get("punctuation", True)
        found = analyse_checked(texts) if knows_punctuation else without_punctuation(analyse_checked, texts)
        return apply_decisions(found, texts, self.decisions) if self.decisions else found

    def _state(self) -> dict[str, Any]:
        if self.is_plug_in:
            raise UsageError("A plug-in can only tag and be evaluated. Give a varkit model.")
        return {name: to_tree(getattr(self, name)) for name in ("tagger", "separator", "seen", "decisions")}


TaggerSource = PathLike | TaggerModel | Tagger


def method_class(method: str) -> Any:
    """A dataclass with `fit` and `analyse`. The default is not looked for, since reading entry points takes time."""
    found = TrainedTagger if method in (DEFAULT_METHOD, COMBINED) else entry_point(METHODS, method)
    if found is None:
        raise UsageError(f"method must be default, neural, combined or an installed plug-in's name; got {method!r}.")
    return found


def load_tagger(model: TaggerSource | bytes) -> TaggerModel:
    """From a model file or its content, the name of a model or of a plug-in, or a `Tagger` itself."""
    model = resolve_plug_in(KIND, model, Tagger, "analyse(texts)")
    if isinstance(model, TaggerModel):
        return model
    if isinstance(model, Tagger):
        return TaggerModel(model, {"kind": KIND})
    return read_tagger(model if isinstance(model, bytes) else find_model(model))


def read_tagger(source: Path | bytes) -> TaggerModel:
    manifest, state = read_model(source, KIND)
    with damage_reported(source):
        method, checksum = checked(manifest["settings"]["method"], str), manifest["settings"]["key_rules"]
    rules = to_tree(_format_3_rules(checksum)) if manifest["format_version"] < 4 else None
    kind = method_class(method)
    with damage_reported(source):
        if rules and kind is TrainedTagger:
            state["tagger"]["proposer"]["sources"]["lemmas"]["lexicon"]["key_rules"] = rules
        if rules and state["separator"]:
            state["separator"]["key_rules"] = rules
        separator = state["separator"] and from_tree(Separator, state["separator"])
        loaded = TaggerModel(from_tree(kind, state["tagger"]), manifest, separator, state["seen"], state["decisions"])
        # Arrays that do not fit each other fail here, where that can be explained.
        loaded.tag(" ".join(state["seen"][:1]), tokenised=True)
    return loaded


def key_checksum(rules: KeyRules) -> int:
    return zlib.crc32(repr([tuple(rule) for rule in rules.spelling + rules.skeleton]).encode())


def _parse_rules(text: str) -> list[Rule]:
    return [Rule(*re.split("[>/]", rule)) for rule in text.split()]


# The tables as they were released with format 3. Never edit this copy.
_KEY = "v>u j>i y>i ꝛ>r þ>th ð>d æ>e œ>ø ȝ>g ß>s z>s q>k x>ks ph>f sch>sk ch>g c>k h>/C_ d>t/_# d>t/_t e>/V_C i>/V_C"
_SKELETON = "ø>o t>d p>b f>u w>u h> V>a/#_ V>/V_ V>/C_"
FORMAT_3_RULES = KeyRules(_parse_rules(_KEY), _parse_rules(_SKELETON), FORMAT_3_VOWELS)


def _format_3_rules(checksum: int) -> KeyRules:
    """That format holds only a checksum of its key rules, which are the released ones or else the present tables."""
    rules = FORMAT_3_RULES if checksum == key_checksum(FORMAT_3_RULES) else KeyRules.from_tables()
    if checksum != key_checksum(rules):
        raise InputError(
            "This tagger was trained with other rules in rules/spelling-key.tsv or rules/skeleton.tsv. "
            "Put those tables back, or train it anew."
        )
    return rules


def is_strange(forms: list[str], seen: set[str]) -> bool:
    """Whether so many are out of vocabulary that the text is probably in another language or of another period."""
    words = [folded(form) for form in forms if form.isalpha()]
    return len(words) >= MIN_SAMPLE and sum(word not in seen for word in words) > STRANGE_SHARE * len(words)
