import json
import zipfile
from dataclasses import dataclass

import pytest

import varkit
from varkit.storage.model_file import FORMAT, FORMAT_VERSION
from varkit.storage.records import from_tree, stored_as, to_tree


def test_the_packaged_models_have_the_current_format():
    assert [manifest["format_version"] for manifest in varkit.list_models().values()] == [FORMAT_VERSION] * 4


def test_a_format_that_was_never_released_is_refused(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "old.varkit", "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format": FORMAT, "format_version": 2, "kind": "tagger"}))
    with pytest.raises(varkit.InputError, match="from before varkit was released"):
        varkit.load_tagger(path)


def test_a_renamed_field_keeps_its_name_in_the_file():
    @stored_as(weights="pool")
    @dataclass
    class Learner:
        weights: list[float]

    assert to_tree(Learner([0.5])) == {"pool": [0.5]}
    assert from_tree(Learner, {"pool": [0.5]}) == Learner([0.5])
