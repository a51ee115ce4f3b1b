"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Inputs = Annotated[list[Path], Argument(metavar="CORPUS...", help="Files, folders, or - for standard input.")]
Files = Annotated[list[Path], Argument(metavar="FILES...", help="Files, folders, or - for standard input.")]

OutputFile = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write here; its ending sets the format.")
]
FileOrFolder = Annotated[
    Path | None, Option("--output", "-o", metavar="PATH", help="A file, or for several inputs a folder.")
]
Format = Annotated[
    str | None,
    Option("--format", metavar="FORMAT", help="table, tsv, csv, jsonl or xlsx. A terminal gets table, a pipe tsv."),
]
Jobs = Annotated[int, Option("--jobs", "-j", min=-1, metavar="N", help="Processes to use; 0 for one on each core.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the annotation that a file has with the model's.")]
Force = Annotated[bool, Option("--force", help="Replace the output if it exists.")]
Top = Annotated[int | None, Option(min=1, metavar="N", help="Only the first N. A terminal shows 30.")]

Model = Annotated[
    str, Option("--model", "-m", metavar="MODEL", help="A model file, or a name from `varkit models list`.")
]
ModelToScore = Annotated[
    str | None, Option("--model", "-m", metavar="MODEL", help="Score this model instead of cross-validating.")
]
ModelFile = Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")]
Description = Annotated[str, Option(metavar="TEXT", help="What the model is for.")]
Credit = Annotated[str, Option(metavar="TEXT", help="Who made the corpus.")]
Licence = Annotated[str, Option("--licence", "--license", metavar="TEXT", help="The terms of the model.")]

Tokenised = Annotated[bool, Option("--tokenised", "--tokenized", help="Split plain text at spaces only.")]
Decisions = Annotated[Path | None, Option(metavar="LOG", help="Apply the decisions that `varkit review` exported.")]
Keep = Annotated[Path | None, Option(metavar="WORDS", help="A file of words to leave as they are.")]
Variants = Annotated[Path | None, Option(metavar="TABLE", help="Your own old forms and their modern words.")]
NormalisingRules = Annotated[
    list[str] | None, Option("--rules", metavar="TABLE", help="Letter rules or contextual rules. Repeatable.")
]
Capitals = Annotated[
    str | None, Option(metavar="HOW", help="keep them, or modern: no capital on a common word within a sentence.")
]

Tagger = Annotated[str | None, Option(metavar="MODEL", help="Tag the texts that have no lemmas with this model.")]
Groups = Annotated[str, Option(metavar="HOW", help="Group variants by lemmas, by spelling, or auto.")]
NameTags = Annotated[list[str] | None, Option(metavar="TAG", help="A tag that marks names, such as 'Np*'. Repeatable.")]
MinCount = Annotated[int, Option(min=1, metavar="N", help="Leave out spellings that occur less often.")]
Rules = Annotated[
    str | None,
    Option("--rules", metavar="TABLE", help="Use only these rules: a file, middle-dutch or middle-low-german."),
]

Labels = Annotated[
    list[str] | None,
    Option("--label", metavar="FIELD", help="Learn this instead of place and date. Repeatable."),
]
Features = Annotated[
    list[str] | None,
    Option(
        metavar="NAMES",
        help="default, trigrams, variants, rules, spelling, exact, style, lemmas or tags, with commas between.",
    ),
]
RejectUnseen = Annotated[
    float | None,
    Option(min=0, max=0.99, metavar="SHARE", help="Accept nothing for this share of texts from unseen labels."),
]
GroupBy = Annotated[str | None, Option(metavar="FIELD", help="Hold out together the texts that share this field.")]
