"""Write docs/commands.md from the commands themselves: python tools/build_command_reference.py"""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from typer.main import get_command

from varkit.cli import application

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
READING = ("--input-format", "--reading", "--encoding", "--metadata", "--metadata-encoding", "--kloeke", "--where")
SHARED_BY = 3  # commands, for an option to be described apart
# Any other command is explained on the page that is named after its first word.
EXPLAINED_IN = {
    "classify.md": ("classify", "train classifier", "evaluate classifier"),
    "normalise.md": ("normalise",),
    "rules.md": ("variants", "rules"),
    "spellings.md": ("match", "expand"),
    "tag.md": ("tag", "train tagger", "evaluate tagger"),
    "train-normaliser.md": ("align", "train normaliser", "evaluate normaliser"),
}
INTRODUCTION = """\
# Commands

<!-- Written by tools/build_command_reference.py. Change the commands' help, and run that. -->

Results go to standard output or `-o`, and notes to standard error. The exit status is 0, or 1 for bad input, or 2 for
bad usage. Every command has `--help`, and `varkit --version` gives the version.
"""


class Option(NamedTuple):
    name: str
    row: str


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix}{name} ")
        elif not command.hidden:
            yield prefix + name, command


def placeholder(parameter):
    return parameter.metavar or parameter.name.upper()


def described(parameter):
    if parameter.param_type_name == "argument":
        name = usage = placeholder(parameter)
    else:
        name = max(parameter.opts, key=len)
        usage = ", ".join([*sorted(parameter.opts, key=len), *parameter.secondary_opts])
        usage += "" if parameter.is_flag else f" {placeholder(parameter)}"
    meaning = parameter.help or ""
    if parameter.default not in (None, "", ()) and not isinstance(parameter.default, bool):
        meaning += f" Default: `{parameter.default}`."
    if parameter.envvar:
        meaning += f" Or set `{parameter.envvar}`."
    return Option(name, " | ".join(cell.strip().replace("|", r"\|") for cell in (f"`{usage}`", meaning)))


def options(command):
    return [described(one) for one in command.params if one.param_type_name == "option" and not one.hidden]


def table(rows):
    return "\n".join(["| | Meaning |", "|---|---|", *(f"| {one.row} |" for one in rows)])


def shared_options(every):
    """One meaning for a name: the commonest. A command that means something else by it says so itself."""
    shared = {}
    for option, count in Counter(one for command in every for one in options(command)).most_common():
        if count >= SHARED_BY:
            shared.setdefault(option.name, option)
    return shared


def section(name, command, shared):
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    usage = [placeholder(one) if one.required else f"[{placeholder(one)}]" for one in arguments]
    needed = [one for one in command.params if one.required and one not in arguments]
    usage += [f"{min(one.opts, key=len)} {placeholder(one)}" for one in needed]
    page = next((page for page, names in EXPLAINED_IN.items() if name in names), f"{name.split()[0]}.md")
    yield f"## {name}"
    yield f"`{' '.join(['varkit', name, *usage])}`"
    yield f"{' '.join(command.help.split())} [More]({page})."
    own = [one for one in options(command) if shared.get(one.name) != one]
    if rows := [*map(described, arguments), *own]:
        yield table(rows)
    names = [one.name for one in options(command) if one not in own]
    reads = set(READING) <= set(names)
    links = [f"`{one}`" for one in names if not (reads and one in READING)]
    if links := links + ["[the reading options](#reading-options)"] * reads:
        yield f"Also {', '.join(links)}."


def reference():
    every = dict(sorted(commands(get_command(application()))))
    shared = shared_options(every.values())
    parts = [
        INTRODUCTION.strip(),
        ", ".join(f"[{name}](#{name.replace(' ', '-')})" for name in every) + ".",
        "## Shared options",
        "A command lists those that it takes after *Also*.",
        table(shared[name] for name in sorted(shared) if name not in READING),
        "## Reading options",
        "[Input](input.md) explains these.",
        table(shared[name] for name in READING),
        *(part for name, command in every.items() for part in section(name, command, shared)),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_bytes(reference().encode())
