"""Reads the commands out of the manual, and makes the files that they need."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from support import ROOT, TIMEOUT, run

PAGE = ROOT / "docs/recipes.md"
BROADCAST_PAGE = ROOT / "docs/broadcast.md"
HDR_PAGE = ROOT / "docs/hdr.md"
REDACT_PAGE = ROOT / "docs/cudaredact.md"
RESIZE_PAGE = ROOT / "docs/cudaresize.md"
WIDTH, HEIGHT = 640, 360


@dataclass
class Recipe:
    command: str

    @property
    def inputs(self) -> list[str]:
        return re.findall(r"filesrc location=(\S+)", self.command)

    @property
    def output(self) -> str:
        """The first, if there are several."""
        return str(re.findall(r"(?<!filesrc) location=(\S+)", self.command)[0])

    def for_nvenc(self) -> "Recipe":
        command = re.sub(r"openh264enc bitrate=\d+", "nvh264enc", self.command)
        return Recipe(command.replace("x265enc speed-preset=ultrafast", "nvh265enc"))

    def pipelines(self) -> list["Recipe"]:
        """Each launch line alone, with the definitions that come before the first."""
        definitions, *lines = self.command.split("gst-launch-1.0")
        return [Recipe(f"{definitions}gst-launch-1.0{line}") for line in lines]

    def changed(self, changes: dict[str, str]) -> "Recipe":
        """Each text must be there, so that a test cannot outlive what it means to change."""
        command = self.command
        for old, new in changes.items():
            assert old in command, f"{old} is not in {command}"
            command = command.replace(old, new)
        return Recipe(command)

    def run(self, folder: Path) -> Path:
        (folder / self.output).unlink(missing_ok=True)
        # On a timeout, Python would end the shell and leave its pipeline running.
        run("timeout", "-k", "1", str(TIMEOUT - 2), "sh", "-ec", self.command, cwd=folder)
        return folder / self.output


def code_blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def read_recipes(page: Path = PAGE) -> list[Recipe]:
    return [Recipe(block) for block in code_blocks(page, "sh")]


def find_recipe(page: Path, output: str) -> Recipe:
    [found] = [recipe for recipe in read_recipes(page) if recipe.output == output]
    return found


def make_samples(parent: Path) -> Path:
    run(sys.executable, ROOT / "examples/make_samples.py", parent / "samples")
    return parent / "samples"
