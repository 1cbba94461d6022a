"""Reads the commands out of the manual, and makes the files that they need."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from support import ROOT, run

PAGE = ROOT / "docs/recipes.md"
BROADCAST_PAGE = ROOT / "docs/broadcast.md"
HDR_PAGE = ROOT / "docs/hdr.md"
REDACT_PAGE = ROOT / "docs/cudaredact.md"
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

    @property
    def nvidia_elements(self) -> list[str]:
        return re.findall(r"! (nv\w+)", self.command)

    def run(self, folder: Path) -> Path:
        (folder / self.output).unlink(missing_ok=True)
        run("sh", "-ec", self.command, cwd=folder)
        return folder / self.output


def code_blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def read_recipes(page: Path = PAGE) -> list[Recipe]:
    return [Recipe(block) for block in code_blocks(page, "sh")]


def make_samples(parent: Path) -> Path:
    run(sys.executable, ROOT / "examples/make_samples.py", parent / "samples")
    return parent / "samples"
