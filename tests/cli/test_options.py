"""Options that several commands share work alike in each."""

import pytest

import varkit


def test_input_format_overrides_the_guess_wherever_pairs_are_read(run, write, normaliser_path):
    arguments = ["evaluate", "normaliser", write("gold.txt", "tho\tdo\n"), "-m", normaliser_path, "--input-format"]
    assert run(*arguments, "tsv", "--format", "jsonl").records()[0]["words"] == 1
    assert "--input-format must be one of" in run(*arguments, "odd").err
    assert run(*arguments, "tsv", "--parallel").status == 2


def test_the_list_of_models_can_be_written_to_a_file(run, tmp_path):
    assert run("models", "list", "-o", tmp_path / "models.tsv").status == 0
    assert "early-modern-english\tnormaliser" in (tmp_path / "models.tsv").read_text("utf-8")
    assert "--force" in run("models", "list", "-o", tmp_path / "models.tsv").err


def test_writers_shows_the_top_texts(run, folder):
    assert len(run("writers", folder, "--label", "place", "--top", 3, "--format", "jsonl").records()) == 3


@pytest.mark.parametrize(("kind", "rows"), [("normaliser", "tho\tdo\n"), ("tagger", "de\tD\tde\n")])
def test_gold_is_selected_by_its_metadata(run, write, request, kind, rows):
    write("gold/a.tsv", rows)
    folder = write("gold/b.tsv", 2 * rows).parent
    arguments = ["evaluate", kind, folder, "-m", request.getfixturevalue(f"{kind}_path"), "--format", "jsonl"]
    parts = write("parts.csv", "file,part\na.tsv,train\nb.tsv,test\n")
    assert run(*arguments).records()[0]["words"] == 3
    assert run(*arguments, "--metadata", parts, "--where", "part=test").records()[0]["words"] == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [({"folds": 1}, "folds must be 2 or more; got 1"), ({"cut": -1}, "cut must be 0 or more; got -1")],
)
def test_a_number_out_of_range_is_named(charters, options, message):
    with pytest.raises(varkit.UsageError, match=message):
        varkit.evaluate_classifier(charters, **options)
