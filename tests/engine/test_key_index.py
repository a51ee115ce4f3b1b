from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from varkit.engine.matching.key_index import KeyIndex, KeyRules
from varkit.engine.variants.keys import key_rules, keys, spelling_keys

RULES = KeyRules.from_tables()


@given(st.lists(st.text("aeijchsdtvæþéøᵉж", min_size=1)))
@settings(max_examples=30)
def test_the_stored_rules_give_the_keys_of_the_tables(forms):
    own = RULES.keys(forms)
    assert own == spelling_keys(forms)
    assert RULES.skeletons(own) == [new or key for new, key in zip(keys(own, key_rules("skeleton")), own, strict=True)]


def test_the_stored_vowels_say_what_v_and_c_mean():
    assert RULES.keys(["jaer", "ghelijc.", "."]) == ["iar", "gelik", "."]
    assert replace(RULES, vowels="eiou").keys(["jaer"]) == ["iaer"]


def test_the_nearest_forms_are_found_by_key_and_by_skeleton():
    forms = ["gelick", "geleke", "gelyk", "huus"]
    rows, found, similarity = KeyIndex(RULES, *KeyIndex.postings(forms, RULES)).nearest(["xyz", "gelik"], 2)
    assert (rows.tolist(), found.tolist()) == ([1, 1, 1], [0, 2, 1])
    assert similarity.tolist() == pytest.approx([1, 1, 8 / 11])
