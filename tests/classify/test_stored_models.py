import json
import re
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

import varkit
from tests.conftest import ROOT
from varkit.classify.methods.catalogue import SAVED_METHODS

STORED = [ROOT / f"tests/stored/format-3-{method}.varkit" for method in SAVED_METHODS]
APPLY = """
import sys, varkit
from varkit.storage.files import DATA

opened, (text, *models) = [], sys.argv[1:]
sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))
document = varkit.Document.of_lines("text", [[varkit.Word(form, "tag", form) for form in text.split()]])
assert all(varkit.explain(document, model).verdicts[0].in_domain for model in models)
print([path for path in opened if path.startswith((str(DATA / "rules"), str(DATA / "lexicons")))])
print([name for name in ("sklearn", "pandas") if name in sys.modules])
"""


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_models_of_every_released_format_keep_their_answers(path, unknowns):
    texts = [replace(d, words=[varkit.Word(w, w[-1], w[:3]) for w in d.text.split()]) for d in unknowns[:8]]
    expected = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    found = [[v.place.best, v.place.probability, v.date.year] for v in varkit.classify(texts, path)]
    assert found == [[place, pytest.approx(probability, abs=0.002), year] for place, probability, year in expected]


def test_the_stored_models_have_every_class_that_a_file_can_hold():
    found = set()
    for path in STORED:
        with zipfile.ZipFile(path) as archive:
            found.update(re.findall(r'"\$estimator": "(\w+)"', archive.read("state.json").decode()))
    assert found == {
        *("Classifier", "Domain", "Atlas", "Verifier", "Dater", "Sites", "Pool", "Views", "Opinions", "DateOpinions"),
        *("Features", "LetterGrams", "WholeWords", "Keys", "Phrases", "FormTable", "AnnotationGrams"),
        *("SpellingChoices", "RelevanceRidge", "NearestNeighbour", "MajorityVote", "LinguisticProfiling"),
        *("Likelihood", "Habits", "SupportVectors", "Combination", "Delta"),
    }


def test_a_stored_model_needs_no_editable_table_nor_scikit_learn_nor_pandas(unknowns, model_path):
    command = [sys.executable, "-c", APPLY, unknowns[0].text, *map(str, [*STORED, model_path])]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.split() == ["[]", "[]"]
