"""Adds `top_level.txt` to the wheel's metadata. `spacy package` finds a component's distribution only by that file."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class TopLevel(BuildHookInterface):
    def initialize(self, version, build_data):
        folder = f"{self.metadata.name}-{self.metadata.version}.dist-info"
        build_data["force_include"][str(Path(__file__).with_name("top_level.txt"))] = f"{folder}/top_level.txt"
