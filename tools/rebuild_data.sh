#!/usr/bin/env bash
# Rebuilds the packaged models and the learned tables: tools/rebuild_data.sh DATA
# DATA is the folder of corpora that docs/results.md describes.
set -euo pipefail
data=$(cd "${1:?give the folder of corpora}" && pwd)
cd "$(dirname "$0")/.."
ren=("$data/charters/ren-tagged.conllu" "$data/charters/ren-untagged.conllu")

varkit train classifier "${ren[@]}" -o varkit/models/packaged/low-german-charters.varkit --force \
  --description "Place and date of Middle Low German and Low Rhenish charters, 1300-1500" \
  --credit "Trained on: ReN-Team 2019, Referenzkorpus Mittelniederdeutsch/Niederrheinisch (1200-1650), version 1.0" \
  --licence "CC BY 4.0"

varkit train tagger "$data/tagging/ren-texts.train.conllu" "${ren[0]}" -o varkit/models/packaged/middle-low-german.varkit --force \
  --description "Word separation, tags (HiNTS) and lemmas for Middle Low German and Low Rhenish, 1200-1650" \
  --credit "Trained on: ReN-Team 2019, Referenzkorpus Mittelniederdeutsch/Niederrheinisch (1200-1650), version 1.0" \
  --licence "CC BY 4.0"

varkit rules "${ren[0]}" "$data/tagging/ren-texts.train.conllu" --min-words 3 -o rules/middle-low-german.tsv --force

# The Dutch corpora allow aggregate tables only, so this one has no example words.
varkit rules "$data"/tagging/{gysseling-ambtelijk,gysseling-literair,dictionary-quotations-14,dictionary-quotations-15}.train.tsv \
  --min-words 3 --format tsv | cut -f 1-7 > rules/middle-dutch.tsv

# This needs the word lists that its first lines name.
python tools/build_normalisers.py "$data"
