"""Middle Dutch and Middle Low German as spaCy languages. Their tokeniser keeps *'t* and *.xiiij.* whole."""

from collections.abc import Callable

from spacy.language import BaseDefaults, Language
from spacy.tokens import Doc
from spacy.util import DummyTokenizer, load_config_from_str, registry
from spacy.vocab import Vocab

from varkit.corpus.tokens import cut_at_tokens


class Tokeniser(DummyTokenizer):
    """It has no state to save."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        first, *parts = cut_at_tokens(text)
        words, spaces = [first] * bool(first), [False] * bool(first)
        for token, gap in zip(parts[::2], parts[1::2], strict=True):
            words.append(token)
            spaces.append(gap.startswith(" "))
            if rest := gap.removeprefix(" "):  # spaCy keeps all other spacing in tokens
                words.append(rest)
                spaces.append(False)
        return Doc(self.vocab, words=words, spaces=spaces)


@registry.tokenizers("varkit.Tokeniser.v1")  # type: ignore[untyped-decorator]
def tokeniser() -> Callable[[Language], Tokeniser]:
    return _for_pipeline


def _for_pipeline(nlp: Language) -> Tokeniser:
    return Tokeniser(nlp.vocab)


class _Defaults(BaseDefaults):
    config = load_config_from_str('[nlp]\n[nlp.tokenizer]\n@tokenizers = "varkit.Tokeniser.v1"\n')


class MiddleDutch(Language):  # type: ignore[no-untyped-call]
    lang = "dum"
    Defaults = _Defaults


class MiddleLowGerman(Language):  # type: ignore[no-untyped-call]
    lang = "gml"
    Defaults = _Defaults
