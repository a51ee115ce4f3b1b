"""A classifier of model format 3 in today's form. It lacks whatever came later, and so answers as it did."""

from typing import Any

import numpy as np

from varkit.classify.dater import CORPUS
from varkit.classify.views import OPENING, SPELLING
from varkit.engine.variants.letters import FORMAT_3_VOWELS


def migrate_format_3(state: dict[str, Any]) -> None:
    transcription = {"rules": [], "vowels": FORMAT_3_VOWELS}
    state |= {"transcription": [], "mask": [], "masker_": None, "misreadings_": None, "typicality_": None}
    domain, views, dater = state["domain_"], state["views_"], state["dater_"]
    domain["word_keys"] = {"transcription": transcription, "key_rules": domain["rules_"], "skeleton_rules": []}
    domain |= {
        "common_": np.zeros(0, np.uint64),
        "rates_": np.zeros(0),
        "median_missing_": 0.0,
        "allowed_deviations_": 5.0,
    }
    for features in (state["features_"], *(views["features_"] if views else ())):
        features |= {"transcription": [], "transcription_": transcription}
        for kind in features["sets_"]:
            kind["vowels_"] = FORMAT_3_VOWELS
    if views:
        names = [OPENING if words else SPELLING for words in views["openings_"]]
        views |= {"features_": dict(zip(names, views["features_"], strict=True)), "choices_": {}}
    for verifier in state["verifiers_"].values():
        verifier |= {"choices_": {}, "spelling_logit_": None, "oddness_": np.zeros(0)}
    if dater:
        calibration = {"logit": dater["pool_"], "power": 1.0, "tail": dater["tail_"]}
        dater |= {"prior": CORPUS, "calibrations_": {CORPUS: calibration}, "trend_": None}
