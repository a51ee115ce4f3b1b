"""Taggers of model format 3, which hold only a checksum of their key rules."""

import re
import zlib
from typing import Any

from varkit.engine.matching.key_index import KeyRules
from varkit.engine.variants.letters import FORMAT_3_VOWELS
from varkit.engine.variants.rules import Rule
from varkit.storage.records import to_tree


def _rules(text: str) -> list[Rule]:
    return [Rule(*re.split("[>/]", rule)) for rule in text.split()]


# The tables as they were released with format 3. Never edit this copy.
_KEY = "v>u j>i y>i ꝛ>r þ>th ð>d æ>e œ>ø ȝ>g ß>s z>s q>k x>ks ph>f sch>sk ch>g c>k h>/C_ d>t/_# d>t/_t e>/V_C i>/V_C"
FORMAT_3_RULES = KeyRules(
    _rules(_KEY),
    _rules("ø>o t>d p>b f>u w>u h> V>a/#_ V>/V_ V>/C_"),
    FORMAT_3_VOWELS,
)


def key_checksum(rules: KeyRules) -> int:
    return zlib.crc32(repr([tuple(rule) for rule in rules.spelling + rules.skeleton]).encode())


def format_3_rules(checksum: int) -> KeyRules | None:
    """The released rules or else the present tables, whichever has this checksum."""
    rules = FORMAT_3_RULES if checksum == key_checksum(FORMAT_3_RULES) else KeyRules.from_tables()
    return rules if checksum == key_checksum(rules) else None


def add_key_rules(state: dict[str, Any], rules: KeyRules, *, has_lexicon: bool) -> None:
    if has_lexicon:
        state["tagger"]["proposer"]["sources"]["lemmas"]["lexicon"]["key_rules"] = to_tree(rules)
    if state["separator"]:
        state["separator"]["key_rules"] = to_tree(rules)
