"""What `import varkit` offers."""

import ast
import subprocess
import sys

import varkit
from tests.conftest import ROOT


def test_type_checkers_see_the_names_that_are_loaded_on_demand():
    stub = ast.parse((ROOT / "varkit/__init__.pyi").read_bytes())
    assert ast.literal_eval(stub.body[-1].value) == varkit.__all__
    assert all(getattr(varkit, name) for name in varkit.__all__)


def test_a_subpackage_does_not_hide_the_function_of_its_name():
    code = (
        "import varkit.search.results, varkit.breaks.results, varkit.classify.verdicts, varkit.dialects.survey\n"
        "print(all(map(callable, (varkit.search, varkit.breaks, varkit.classify, varkit.dialects))))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "True\n"


def test_the_other_spelling_is_accepted():
    assert (
        varkit.normalize(varkit.Document("a", "haue"), varkit.load_normalizer("early-modern-english"))[0].text == "have"
    )


def test_a_repr_is_one_short_line(english, tagger, model, charters):
    assert repr(english) == "<NormaliserModel: English of about 1550-1700 to modern spelling>"
    assert repr(varkit.align([("I haue", "I have")])) == "<Alignment lexicon: 2, lines: 1>"
    text, results = charters[0].text, [varkit.rules(charters), varkit.variants(charters), varkit.dialects(charters)]
    results += [tagger, model, english.normalise(text), tagger.tag(text), *model.pipe([text])]
    assert [result for result in map(repr, results) if len(result) > 120 or "\n" in result] == []
