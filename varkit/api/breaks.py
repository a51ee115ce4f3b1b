"""Finding where the writer changes in one long text."""

from varkit.batch.tagging import with_lemmas
from varkit.breaks.passages import Ranges, known_passages, parse_ranges
from varkit.breaks.results import BreakReport
from varkit.breaks.supervised import supervised_report
from varkit.breaks.text import LongText
from varkit.breaks.unsupervised import unsupervised_report
from varkit.engine.variants.tables import RuleSource
from varkit.engine.variants.transcription import Transcription
from varkit.errors import InputError, UsageError, counted, some
from varkit.formats.arguments import Source, as_corpus, report_read
from varkit.models.tagger import TaggerSource

MIN_WORDS = 300


def breaks(
    text: Source,
    *,
    known: Ranges = (),
    known_lines: Ranges = (),
    wording: bool = False,
    tagger: TaggerSource | None = None,
    transcription: RuleSource = "none",
) -> BreakReport:
    """Where the hand changes; or, given passages by two writers or more, where one gives way to another.

    With `wording`, it goes by the rates of frequent words and not by spelling, to find an author under one copyist.
    A passage is `"Stoke=45000-75000"` or `("Stoke", 45000, 75000)`. Without its last number it runs to the end.
    For a text that joins two editions, `transcription` is a table of signs to ignore: a file, or `transcription`.
    """
    in_words, in_lines = parse_ranges(known, "--known"), parse_ranges(known_lines, "--known-lines")
    if wording and (in_words or in_lines):
        raise UsageError("Known passages are always compared on their wording. Leave out --wording.")
    if tagger is not None and not (in_words or in_lines):
        raise UsageError("--tagger needs --known or --known-lines: without those, no lemmas are read.")
    corpus = as_corpus(text, metadata=False)
    if len(corpus) != 1:
        raise InputError(
            f"Breaks are sought in one text; got {counted(len(corpus), 'document')} ({some([d.id for d in corpus])}). "
            "Join them into one text, in their order, or choose one with --where id=ID."
        )
    table = Transcription.read(transcription)
    long_text = LongText.of(corpus[0], table)
    report_read(1, len(long_text))
    if len(long_text) < MIN_WORDS or len(long_text.plain_forms) < 2:
        raise InputError(f"{corpus[0].id} is too short, or has no words to compare. Give {MIN_WORDS} words or more.")
    if in_words or in_lines:
        passages = known_passages(long_text, in_words, in_lines)
        return supervised_report(LongText.of(with_lemmas(corpus, tagger)[0], table) if tagger else long_text, passages)
    return unsupervised_report(long_text, wording=wording)
