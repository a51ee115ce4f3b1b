"""Splitting old text into tokens, and folding a token to the form that is counted."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import regex

MAX_WORD_LENGTH = 60
ILLEGIBLE = "•"  # EEBO's mark for a letter that cannot be read
GAP = "〈…〉"  # and for any stretch that is lost
BREAK_MARKS = "-‐‑¬⸗=\u00ad∣¦"  # at the end of a line, for a word that goes on

# Private-use characters are medievalists' (MUFI) letters; ⁊ and & stand for a word.
_LEGIBLE = r"\p{L}\p{M}\p{N}\p{Co}⁊&"
_LETTER = rf"[{_LEGIBLE}{ILLEGIBLE}]"
_NEW_LINE = r"[ \t]*(?:\r\n?|\n)[ \t]*"
_LINE_BREAK = rf"[{BREAK_MARKS}]{_NEW_LINE}"
_INVISIBLE = r"\u00ad\u200b-\u200d\u2060\ufeff"
_SUPPLIED = r"\([\p{L}\p{M}]{1,12}\)|\[[\p{L}\p{M}]{1,12}\]"  # an editor's letters: en(de), [gh]elijc
_WORD = rf"""
    \.(?<!{_LETTER}\.)(?:(?i:[ivxlcdmj]){{1,20}}\.){{1,6}}(?!{_LETTER})  # .xiiij.  .m.ccc.
  | (?:['’](?<!{_LETTER}.)(?=(?:\p{{L}}\p{{M}}*){{1,2}}(?![\p{{L}}\p{{M}}'’])|(?i:tis|twas|twere|twill)\b)  # 't
      | (?:{_SUPPLIED})(?={_LETTER}))?
    {_LETTER}++
    (?:(?:{_LINE_BREAK}|['’‐‑∣¦{_INVISIBLE}-]){_LETTER}++|(?:{_SUPPLIED}){_LETTER}*+)*+
    (?:['’](?<!['‘’]{_LETTER}+['’]))?                                # vors', but no closing quote
"""
_PLAIN_WORD = r"[a-zA-Zſ]++(?=[ ,.;:?!\n])"  # most words, found several times as fast
_MARK = rf"[^\s{_INVISIBLE}]"
_NOT_SPELLING = regex.compile(rf"{_LINE_BREAK}|[()\[\]∣¦{_INVISIBLE}]")
_BROKEN = regex.compile(_LINE_BREAK)
_CHUNKS = regex.compile(rf"(?:{_LINE_BREAK}|\S)++")
_ANY_LETTER = regex.compile(f"[{_LEGIBLE}]")


@dataclass(frozen=True, slots=True)
class Token:
    """`text` is exactly the source from `start` to `end`."""

    text: str
    start: int
    end: int
    is_word: bool


def tokenise(text: str) -> list[Token]:
    return [Token(found[0], *found.span(), is_word(found[0])) for found in _tokeniser(f"|{_MARK}").finditer(text)]


def chunks(text: str) -> list[str]:
    """The stretches between spaces. No word runs across two, so each distinct one need be tokenised only once."""
    broken = ("\n" in text or "\r" in text) and _BROKEN.search(text)
    return _CHUNKS.findall(text) if broken else text.split()


def written_words(text: str) -> list[str]:
    """The text of the tokens that are words, without the cost of their offsets."""
    return [text] if text.isalpha() else list(filter(is_word, _tokeniser().findall(text)))


def count_words(text: str) -> int:
    return sum(len(written_words(chunk)) * times for chunk, times in Counter(chunks(text)).items())


def cut_at_words(text: str) -> list[str]:
    """The text before the first word, that word, the text up to the next, and so on.

    Marks for illegible letters are cut out like a word even if they stand alone, but then fail `is_word`.
    """
    return _tokeniser().split(text)


def cut_at_tokens(text: str) -> list[str]:
    """Like `cut_at_words`, but punctuation is a token too. A word keeps a hyphen after it, and dots stay together."""
    return _tokeniser(rf"(?:-(?=\s))?|\.{{1,100}}+(?!{_LETTER})|{GAP}|{_MARK}").split(text)


@cache
def _tokeniser(further: str = "") -> regex.Pattern[str]:
    """The one pattern for a word, and then `further`. Compiling takes a while, so it waits until it is needed."""
    return regex.compile(rf"({_PLAIN_WORD}|(?![ ,\n;:?!])(?:{_WORD}){further})", regex.VERBOSE)


def fold(word: str) -> str:
    """Lower case and composed, without line breaks and editors' brackets. ſ, þ and all marks stay."""
    if not word.isalpha():
        word = _NOT_SPELLING.sub("", word).replace("’", "'").replace("‑", "-")
    return unicodedata.normalize("NFC", word.lower())[:MAX_WORD_LENGTH]


def fold_all(words: Sequence[str]) -> list[str]:
    """`fold` for each, but several times as fast."""
    lowered = unicodedata.normalize("NFC", "\n".join([word if word.isalpha() else "" for word in words]).lower())
    forms = zip(lowered.split("\n"), words, strict=False)
    return [form if form and len(form) <= MAX_WORD_LENGTH else fold(word) for form, word in forms]


def is_word(form: str) -> bool:
    return form.isalpha() or bool(_ANY_LETTER.search(form))
