"""Options that several commands share work alike in each."""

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


def test_the_names_that_are_loaded_on_demand_are_those_that_type_checkers_see():
    from varkit.api import public

    assert {name: getattr(varkit, name) for name in varkit.__all__} == {
        name: getattr(public, name) for name in public.__all__
    }
