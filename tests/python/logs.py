"""Reads the files that `location` writes, with Python's own csv and json."""

import csv
import json
import math
from pathlib import Path
from typing import Any

from support import Gst

SUFFIXES = (".csv", ".jsonl")
NOISE = "videotestsrc pattern=snow num-buffers={} ! video/x-raw,format=I420,width=64,height=48"
AUDIO = (
    "appsrc name=src format=time "
    "caps=audio/x-raw,format=F64LE,rate=8000,channels=2,layout=interleaved"
)
WORDS = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}
TEXTS = ("element", "event", "utc")
AWKWARD = 'a "b", c; %s %d {é}\n=1+1'

Row = dict[str, Any]


def strict_json(text: str) -> Any:
    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    return json.loads(text, parse_constant=refuse)


def number(value: Any) -> Any:
    if isinstance(value, list):
        return [number(item) for item in value]
    return WORDS[value] if isinstance(value, str) else value


def read_log(path: Path, suffix: str = "") -> list[Row]:
    """In the format that `suffix` names, or else the path's own."""
    with path.open(newline="") as file:
        if (suffix or path.suffix) == ".jsonl":
            rows = [strict_json(line) for line in file]
        else:
            rows = [
                {
                    name: cell if cell in WORDS or name in TEXTS else strict_json(cell)
                    for name, cell in row.items()
                }
                for row in csv.DictReader(file, strict=True)
            ]
    return [
        {name: value if name in TEXTS else number(value) for name, value in row.items()}
        for row in rows
    ]


def logging_to(path: Path, description: str, log: str = "location") -> Gst.Pipeline:
    pipeline = Gst.parse_launch(f"{description} name=meter ! fakesink")
    pipeline.get_by_name("meter").set_property(log, str(path))
    return pipeline
