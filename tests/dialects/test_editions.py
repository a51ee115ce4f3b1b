import re
from dataclasses import replace

import pytest

import varkit
from varkit.corpus.stream import WordStream
from varkit.dialects.editions import unshared
from varkit.engine.variants.transcription import Transcription


@pytest.mark.parametrize(
    ("first", "second", "times", "plain"),
    [
        ("vnde van ſo", "vnde van so", 10, "vnde van so"),
        ("vnde van ſo", "unde van ſo", 10, "unde uan ſo"),
        ("vnde van ſo", "unde van so", 9, "vnde van ſo"),
        ("ín gůt", "in gůt", 10, "in gůt"),
        ("en̄ hertē gůt", "ende herten gůt", 10, "ende herten gůt"),
        ("tijt jaer", "tyt jaer", 10, "tijt jaer"),
    ],
)
def test_only_a_sign_that_a_place_lacks_is_left_out(first, second, times, plain):
    stream = WordStream.of([f"{first} " * times, f"{second} " * times])
    assert unshared(Transcription.read(), stream, ["A", "B"]).plain(first.split()) == plain.split()


@pytest.fixture(scope="module")
def two_editions(charters):
    def diplomatic(text):
        return re.sub(r"en\b", "ē", text).replace("s", "ſ")

    return [replace(d, text=diplomatic(d.text)) if d.value("place") == "Westhaven" else d for d in charters]


def test_an_edition_changes_neither_features_nor_distances(charters, two_editions):
    one, two = (varkit.dialects(own, transcription="transcription", top=2) for own in (charters, two_editions))
    assert (one.telling, one.distances.tolist()) == (two.telling, two.distances.tolist())


def test_a_note_names_what_was_left_out_and_a_trace_still_counts_it(two_editions, caplog):
    with caplog.at_level("INFO", "varkit"):
        found = varkit.dialects(two_editions, rules="s>ſ")
    assert "ſ → s: Middelveld, Noordmolen" in caplog.text and "--transcription none" in caplog.text
    assert not any(re.search("[ſē]", item.feature) for item in found.telling)
    traced = {use.group: use.times for use in found.traces[0].places if use.option == "s → ſ"}
    assert traced["Westhaven"] > 0 == traced["Noordmolen"]
    assert any("ſ" in item.feature for item in varkit.dialects(two_editions, transcription="none").telling)
