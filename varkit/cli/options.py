"""Options that several commands share. Those that go together are a dataclass, which a command takes as one."""

from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Annotated, Any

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

Tokenised = Annotated[bool, Option("--tokenised", "--tokenized", help="Split plain text at spaces only.")]
Decisions = Annotated[Path | None, Option(metavar="LOG", help="Apply the decisions that `varkit review` exported.")]
NormalisingRules = Annotated[
    list[str] | None, Option("--rules", metavar="TABLE", help="Letter rules or contextual rules. Repeatable.")
]
Capitals = Annotated[
    str | None, Option(metavar="HOW", help="keep them, or modern: no capital on a common word within a sentence.")
]

Tagger = Annotated[str | None, Option(metavar="MODEL", help="Tag the texts that have no lemmas with this model.")]
NameTags = Annotated[list[str] | None, Option(metavar="TAG", help="A tag that marks names, such as 'Np*'. Repeatable.")]
MinCount = Annotated[int, Option(min=1, metavar="N", help="Leave out spellings that occur less often.")]
Rules = Annotated[
    str | None,
    Option("--rules", metavar="TABLE", help="Use only these rules: a file, middle-dutch or middle-low-german."),
]

Transcription = Annotated[
    str | None, Option(metavar="TABLE", help="Your table of the letters that editors treat differently, or none.")
]
PlainLetters = Annotated[
    str,
    Option("--transcription", metavar="TABLE", help="Ignore the signs in this table: a file, or transcription."),
]
GroupBy = Annotated[str | None, Option(metavar="FIELD", help="Hold out together the texts that share this field.")]


@dataclass(kw_only=True)
class ModelOutput:
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")]
    description: Annotated[str, Option(metavar="TEXT", help="What the model is for.")] = ""
    credit: Annotated[str, Option(metavar="TEXT", help="Who made the corpus.")] = ""
    licence: Annotated[str, Option("--licence", "--license", metavar="TEXT", help="The terms of the model.")] = ""
    force: Force = False


@dataclass(kw_only=True)
class BatchOptions:
    output: FileOrFolder = None
    force: Force = False
    jobs: Jobs = 1
    scheduler: Scheduler = None


@dataclass(kw_only=True)
class UserLists:
    keep: Annotated[Path | None, Option(metavar="WORDS", help="A file of words to leave as they are.")] = None
    variants: Annotated[Path | None, Option(metavar="TABLE", help="Your own old forms and their modern words.")] = None
    rules: NormalisingRules = None


@dataclass(kw_only=True)
class GroupingOptions:
    groups: Annotated[str, Option(metavar="HOW", help="Group variants by lemmas, by spelling, or auto.")] = "auto"
    tagger: Tagger = None
    name_tags: NameTags = None


def given(*groups: object, **options: Any) -> dict[str, Any]:
    """The options as keyword arguments for the API, whose defaults serve for those that were not given."""
    every = ChainMap(options, *map(vars, groups))
    return {name: value for name, value in every.items() if value is not None}


def with_groups_expanded(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of each dataclass among the parameters, after the command's own options."""
    own = dict(signature(command).parameters)
    groups = {name: own.pop(name).annotation for name in list(own) if is_dataclass(own[name].annotation)}
    fields = {name: signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def wrapper(**values: Any) -> None:
        made = {name: group(**{field: values.pop(field) for field in fields[name]}) for name, group in groups.items()}
        command(**made, **values)

    parameters = [*own.values(), *(field for group in fields.values() for field in group.values())]
    vars(wrapper)["__signature__"] = signature(command).replace(parameters=parameters)
    return wrapper
