"""spaCy components. spaCy imports this whenever it makes a pipeline, so the work waits for the factories."""

from typing import TYPE_CHECKING

from spacy.language import Language

from varkit.errors import UsageError
from varkit.spacy import extensions

if TYPE_CHECKING:
    from varkit.spacy.classifier import ClassifierComponent
    from varkit.spacy.historical import HistoricalComponent
    from varkit.spacy.normaliser import NormaliserComponent
    from varkit.spacy.tagger import TaggerComponent

extensions.register()


def _required(model: str | None, factory: str) -> str:
    if not model:
        raise UsageError(
            f'{factory} needs a model: config={{"model": NAME}}, with a file or a name from `varkit models list`.'
        )
    return model


@Language.factory(
    "varkit_normaliser",
    assigns=["token.norm"],
    default_config={
        "model": None,
        "threshold": 0.7,
        "keep": [],
        "variants": None,
        "rules": [],
        "modernise": False,
        "capitals": None,
        "merge": False,
    },
)
def make_normaliser(
    nlp: Language,
    name: str,
    model: str | None,
    threshold: float,
    keep: str | list[str],
    variants: str | dict[str, str] | None,
    rules: str | list[str],
    modernise: bool,
    capitals: str | None,
    merge: bool,
) -> "NormaliserComponent":
    from varkit.spacy.normaliser import NormaliserComponent

    options = {"threshold": threshold, "keep": keep, "variants": variants, "rules": rules}
    options |= {"modernise": modernise, "capitals": capitals}
    return NormaliserComponent(_required(model, "varkit_normaliser"), options, merge=merge)


@Language.factory(
    "varkit_classifier",
    assigns=["doc.cats"],
    default_config={"model": None, "mask": "", "cut": 0, "prior": None, "anyway": False},
)
def make_classifier(
    nlp: Language, name: str, model: str | None, mask: str, cut: int, prior: str | None, anyway: bool
) -> "ClassifierComponent":
    from varkit.spacy.classifier import ClassifierComponent

    options = {"mask": mask, "cut": cut, "prior": prior, "anyway": anyway}
    return ClassifierComponent(_required(model, "varkit_classifier"), options)


@Language.factory(
    "varkit_tagger",
    assigns=["token.tag", "token.lemma"],
    default_config={"model": None, "separate": True, "retokenise": False},
)
def make_tagger(nlp: Language, name: str, model: str | None, separate: bool, retokenise: bool) -> "TaggerComponent":
    from varkit.spacy.tagger import TaggerComponent

    return TaggerComponent(_required(model, "varkit_tagger"), separate=separate, retokenise=retokenise)


@Language.factory(
    "varkit_historical_tagger",
    assigns=["token.tag", "token.lemma", "token.pos"],
    default_config={
        "model": None,
        "modern": None,
        "threshold": None,
        "keep": [],
        "variants": None,
        "rules": [],
        "semantic": [],
        "date": None,
    },
)
def make_historical_tagger(
    nlp: Language,
    name: str,
    model: str | None,
    modern: str | None,
    threshold: float | None,
    keep: str | list[str],
    variants: str | dict[str, str] | None,
    rules: str | list[str],
    semantic: str | list[str],
    date: str | int | None,
) -> "HistoricalComponent":
    from varkit.spacy.historical import HistoricalComponent

    if not modern:
        raise UsageError('varkit_historical_tagger needs a modern pipeline: config={"modern": "en_core_web_sm", ...}.')
    options = {"modern": modern, "semantic": semantic}
    normalising = {"threshold": threshold, "keep": keep, "variants": variants, "rules": rules}
    return HistoricalComponent(_required(model, "varkit_historical_tagger"), {**options, **normalising}, date)
