import pytest
from hypothesis import given
from hypothesis import strategies as st

import varkit
from varkit import Document, InputError, Rule, VariantList, Word
from varkit.engine.variants.corpus_rules import CorpusRules
from varkit.engine.variants.keys import keys, skeleton_rules, spelling_keys
from varkit.engine.variants.letters import clusters, is_vowel
from varkit.engine.variants.normal_forms import derive
from varkit.engine.variants.word_classes import are_numerals, tag_classifier
from varkit.formats.tables.rows import format_table

LATEN = {"loeten": 3, "late": 13, "laten": 67, "laeten": 9}


def tagged(*lists, **metadata):
    words = tuple(Word(form, tag, lemma) for lemma, tag, forms in lists for form, n in forms.items() for _ in range(n))
    return Document("tagged", " ".join(word.form for word in words), metadata, words)


def test_the_thesis_example_laten():
    derivation = derive(VariantList("laten", "250", LATEN | {"gelaten": 2}))
    assert derivation.normal == ("l", "a", "t", "e", "n")
    assert {form: list(map(str, rules)) for form, rules in derivation.rules.items()} == {
        "laten": ["a → a"],
        "laeten": ["a → ae"],
        "loeten": ["a → oe"],
        "late": ["a → a", "final deletion: n"],
    }


def test_laten_through_the_api():
    uses = varkit.rules(tagged(("laten", "250", LATEN))).uses
    assert {str(use): use.count for use in uses} == {
        "a → a (not: ae/oe)": 80,
        "a → ae": 9,
        "a → oe": 3,
        "final deletion: n": 13,
    }


def test_a_normal_form_need_not_be_attested():
    derivation = derive(VariantList("gelijk", "", {"ghelic": 5, "gelijc": 4, "gelike": 3, "gelijk": 2}))
    assert "".join(derivation.normal) == "gelic"
    assert Rule("", "e", "_#") in derivation.rules["gelike"]


@pytest.mark.parametrize(
    ("form", "split"),
    [
        ("vijf", "vij f"),
        ("þæðſ", "þ æ ðſ"),
        ("tuͦn", "t uͦ n"),
        ("ȝøén̄", "ȝ øé n̄"),
        ("yᵉt", "yᵉ t"),
        ("свѣтъ", "св ѣ т ъ"),
    ],
)
def test_clusters(form, split):
    assert clusters(form) == tuple(split.split())


@given(st.dictionaries(st.text("aeijvnstþ", min_size=1, max_size=6), st.integers(1, 9), min_size=2, max_size=6))
def test_rules_lead_from_the_normal_form_to_each_variant(forms):
    derivation = derive(VariantList("x", "", forms))
    for form, rules in derivation.rules.items():
        removed = sum(len(rule.source) - len(rule.target) for rule in rules)
        assert len("".join(derivation.normal)) - removed == len(form)
        assert all(is_vowel(r.source[0]) == is_vowel(r.target[0]) for r in rules if r.source and r.target)


def test_variant_lists_leave_out_names_rare_forms_and_invariable_words():
    corpus = tagged(
        ("altaar", "000", {"Altaer": 3, "outaer": 3, "elt": 1}),
        ("altaar", "014", {"altare": 2}),
        ("jan", "020", {"jan": 6, "ian": 2}),
    )
    report = varkit.variants(corpus)
    (altar,) = report.lists
    assert (altar.forms, altar.entropy, altar.commonest_share) == ({"altaer": 3, "outaer": 3}, 1, 0.5)
    assert (report.summary["names"].commonest_share, report.summary["other words"].forms_per_word) == (0.75, 2)
    assert [found.lemma for found in varkit.variants(corpus, names=True).lists] == ["jan"]
    assert [found.lemma for found in varkit.variants(corpus, name_tags=["00*"]).lists] == ["jan"]


@pytest.mark.parametrize(
    ("kind", "tags"),
    [
        ("name", "PROPN NE.*.Dat.Sg NOU-P ADP(type=pre)+NOU-P 20 029 700+21"),
        ("word", "NA.Fem.Sg NOU-C(number=sg) 200 220 2 NEG"),
        ("numeral", "CARDA NUM(type=card) 301"),
    ],
)
def test_tag_classes(kind, tags):
    assert set(map(tag_classifier(), tags.split())) == {kind}


def test_numerals():
    assert all(are_numerals([".xiiij.", "mccclx", "iiijxx", "xvsten", "1350", "dusent", "verteynhundert", "drie"]))
    assert not any(are_numerals(["mi", "wif", "were", "rechten", "dit", "mid", "vil"]))


def test_rare_homographs_are_damped():
    corpus = tagged(("voor", "700", {"vor": 98, "voer": 10}), ("varen", "200", {"vuer": 5, "vor": 2}))
    engine = CorpusRules([corpus], by_lemma=True)
    assert engine.rules_by_form(damped=False)["vor"][Rule("vue", "vo")] == 1
    assert engine.rules_by_form(damped=True)["vor"] == {Rule("vo", "vo"): 0.98, Rule("vue", "vo"): 0.02}


def test_keys():
    assert set(spelling_keys(["ghelijc", "gelyk", "gelick", "gélik"])) == {"gelik"}
    assert set(keys(["ghelijc", "geleke"], skeleton_rules())) == {"glk"}


def test_rules_from_plain_text(charters):
    groups = {frozenset(found.forms) for found in varkit.variants(charters).lists}
    assert {"ghelegen", "geleghen", "gelegen", "gheleghen"} in groups
    assert not any({"man", "van"} <= group or {"met", "men"} <= group for group in groups)
    changes = {frozenset(use.rule[:2]) for use in varkit.rules(charters).uses}
    assert {frozenset(pair) for pair in (("g", "gh"), ("a", "ae"), ("c", "k"))} <= changes


def test_rules_by_place_and_period():
    corpus = [
        tagged(("laten", "250", {"laten": 5, "laeten": 1}), place="Gent", date="1325"),
        tagged(("laten", "250", {"laeten": 3}), place="GENT", date="1326"),
        Document("plain", "laeten Laeten", {"place": "Ieper", "date": "14th century"}),
    ]

    def counts(**options):
        return {use.group: use.count for use in varkit.rules(corpus, **options).uses if use.rule == Rule("a", "ae")}

    assert counts(by="place") == {"Gent": 4, "Ieper": 2}
    assert counts(by="period") == {"1301-1325": 1, "1326-1350": 3}
    assert counts(by="century") == {"1301-1400": 6}


def test_each_place_leads_with_its_own_rules(charters):
    uses = varkit.rules(charters, by="place").uses
    assert "y" in next(use for use in uses if use.group == "Noordmolen").rule.target


def test_a_rule_table_reads_back(write):
    table = varkit.rules(tagged(("laten", "250", LATEN)))
    assert varkit.read_rules(write("rules.tsv", format_table(table.header(), table.rows()))) == table.rules()


def test_an_edited_table_limits_and_generalises_the_rules(write):
    corpus = tagged(
        ("laten", "250", LATEN), ("berg", "0", {"berg": 5, "bergh": 2}), ("gat", "0", {"gat": 5, "ghat": 3})
    )
    table = write("mine.csv", "My rules\r\nFROM;To;Context\r\na;oe;\r\ng;gh;_#\r\n")
    changes = {str(use): use.count for use in varkit.rules(corpus, table=table).uses if not use.rule.keeps}
    assert changes == {"a → oe": 3, "g → gh / _#": 2}


@pytest.mark.parametrize(
    "row", ["\t\t_#", "a\tae/oe\t", "a\tae\tfinal", "n\t?\t_#", "n\tØ\t", "-n\t0\t", "g\tgh\t_[ei]"]
)
def test_bad_rules_name_their_line(write, row):
    with pytest.raises(InputError, match=r"rules\.tsv, line 2"):
        varkit.read_rules(write("rules.tsv", f"from\tto\tcontext\n{row}\n"))


def test_a_rule_turns_one_form_into_another_only_in_its_context():
    rule = Rule("g", "gh", "_#")
    assert (rule.turns("gang", "gangh"), rule.turns("gang", "ghang")) == (True, False)
    assert (rule.turns("rg", "rgh", "be"), rule.turns("rg", "rgh", "be", "en")) == (True, False)


def test_a_rule_is_text_and_no_pattern():
    assert keys(["a.c", "abc"], [Rule(".", "\\1", "a_")]) == ["a\\1c", "abc"]


@pytest.mark.parametrize(("table", "rule"), [("middle-dutch", Rule("gh", "g")), ("middle-low-german", Rule("i", "y"))])
def test_packaged_tables(table, rule):
    assert rule in varkit.read_rules(table)[:60]
