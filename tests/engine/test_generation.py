import math
import re

import pytest
from rapidfuzz.distance import Levenshtein

import varkit
from varkit.engine.generation.generator import Generator
from varkit.engine.generation.variant_grid import general_rules, grids, variation_costs
from varkit.engine.variants.lists import VariantList
from varkit.engine.variants.rules import Rule

# The counts are those of Van Halteren's grid; the other words are made up.
BIRTH = VariantList(
    "geboorte",
    "N",
    {
        "gheboerte": 14,
        "gebverde": 11,
        "boerte": 7,
        "gheborte": 3,
        "geborte": 3,
        "gebvrte": 2,
        "ghebverte": 1,
        "ghebverde": 1,
        "geboirde": 1,
        "borte": 1,
    },
)
STEMS = ["lof", "luc", "lic", "lat", "lam"]
LISTS = [BIRTH, *(VariantList(stem, "V", {f"ge{stem}": 3, f"ghe{stem}": 2}) for stem in STEMS)]


@pytest.fixture(scope="module")
def generator():
    return Generator.fit(LISTS)


def test_a_change_gets_cheaper_each_time_it_is_the_only_difference():
    costs = variation_costs(LISTS)
    inserting, deleting, unseen = costs.distances(["ge", "ghe", "ge"], ["ghe", "ge", "gle"])
    assert inserting == deleting < unseen == 1


def test_the_grid_lines_up_what_corresponds():
    (grid,) = grids([BIRTH], variation_costs(LISTS))
    assert all("".join(row) == form for form, row in grid.rows.items())
    assert {"t": 31, "d": 13} in grid.choices()
    assert {"h": 19, "": 25} in grid.choices()


def test_only_a_change_that_many_words_make_is_a_rule():
    rules = general_rules(grids(LISTS, variation_costs(LISTS)), LISTS)
    assert rules[Rule("", "h", "#g_el")] > 0.7
    assert not any(rule[:2] == ("t", "d") for rule in rules)


def test_variants_combine_and_keep_their_total_count(generator):
    (spellings,) = generator.expand([BIRTH])
    expected = {spelling.form: spelling.expected for spelling in spellings}
    assert 0 < expected["boerde"] < expected["gheboerte"] < 14
    assert sum(expected.values()) == pytest.approx(BIRTH.tokens)
    assert all(
        any(Levenshtein.distance(form, seen) <= math.isqrt(len(seen)) for seen in BIRTH.forms) for form in expected
    )


def test_rules_reach_new_words_within_the_threshold_and_the_filter(generator):
    def made(form, threshold):
        return {one.form for one in generator.expand([VariantList(form, "V", {form: 1})], threshold)[0]}

    assert made("gelopen", 0.02) == {"gelopen", "ghelopen"}
    assert made("gelopen", 0.9) == {"gelopen"}
    assert made("geu", 0.02) == {"geu"}  # no known form has *heu*


def test_a_missing_form_goes_to_the_nearest_word_that_fits(generator):
    expanded = generator.expand(LISTS)
    near, far = generator.nearest(["ghhelof", "zwaard"], expanded)
    assert (LISTS[near.word].lemma, near.spelling, far) == ("lof", "ghelof", None)
    assert generator.nearest(["ghhelof"], expanded, lambda _, word: LISTS[word].tag == "N") == [None]


def test_a_huge_form_is_left_as_it_is(generator):
    (spellings,) = generator.expand([VariantList("x", "", {"gel" * 4000: 1})])
    assert len(spellings) == 1


def test_expand_gives_attested_and_predicted_spellings_and_a_query_for_them(english):
    (expansion,) = varkit.expand("Gouernment", english)
    kinds = {spelling.form: spelling.kind for spelling in expansion.spellings}
    assert (expansion.word, kinds["gouernment"], kinds["gouernmente"]) == ("government", "attested", "predicted")
    assert re.findall(expansion.regex(), "GOUERNMENT, misgouernment, gouernmente.") == ["GOUERNMENT", "gouernmente"]


def test_queries_keep_a_word_as_text(english):
    (odd,), (joined,) = varkit.expand('a.b"|c', english, top=1), varkit.expand("ourselves", english, top=1)
    assert odd.cql() == r'[word="(?i)(a\.b\"\|c)"]'
    assert not re.search(odd.regex(), 'axb"|c')
    assert joined.cql() == '[word="(?i)(our)"] [word="(?i)(selues)"]'


def test_expand_takes_a_lexicon_and_adds_the_nearest_forms_of_a_text(run, write):
    words, text = write("words.txt", "business\nlove\n"), write("old.txt", "my bussynesse and thy bookes")
    business, love = run(
        "expand", "--lexicon", words, "--in", text, "-m", "early-modern-english", "--format", "jsonl"
    ).records()
    assert "bussynesse" in [spelling["form"] for spelling in business["spellings"]]
    assert love["spellings"][0]["form"] == "loue"
