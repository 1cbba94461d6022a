#!/usr/bin/python3
"""Draw or hide the boxes of a CSV, JSON or JSON Lines file on a video.

Each row has a frame (from 0) or a time (in seconds); x0, y0, x1 and y1, or x, y, width and height,
in the pixels of the upright picture; and maybe a label and a score. The file is UTF-8.
"""

import argparse
import csv
import json
import re
import sys
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst

import cudaops

PIPELINE = """
    filesrc name=input ! decodebin ! cudaresize ! video/x-raw,format=I420 ! identity name=boxes
    ! {element} ! openh264enc bitrate=4000000 ! h264parse ! mp4mux ! filesink name=output
"""
ALIASES = {"w": "width", "h": "height", "class": "label", "confidence": "score"}
Row = dict[str, str]


def tidy(names: list[str], values: list[object]) -> Row:
    keys = (ALIASES.get(key := name.strip().lower(), key) for name in names)
    return {
        key: str(one).strip() for key, one in zip(keys, values, strict=False) if one is not None
    }


def read_json(text: str) -> dict[str, Row]:
    is_list = text.lstrip().startswith("[")
    found = json.loads(text) if is_list else map(json.loads, filter(str.strip, text.split("\n")))
    return {f"object {n}": tidy(list(one), list(one.values())) for n, one in enumerate(found, 1)}


def read_csv(text: str) -> dict[str, Row]:
    """The header is the first line with the columns' names, and shows what separates them."""
    lines = text.split("\n")
    for start, line in enumerate(lines):
        for delimiter in ",;\t|":
            names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if {"x", "x0"} & {name.strip().lower() for name in names}:
                body = (f"{line}\n" for line in lines[start + 1 :])
                table = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
                rows = {f"line {start + 1 + table.line_num}": cells for cells in table}
                if long := [n for n, cells in rows.items() if "".join(cells[len(names) :]).strip()]:
                    raise ValueError(f"{long[0]} has more cells than the header")
                return {where: tidy(names, list(cells)) for where, cells in rows.items()}
    raise ValueError("no line names the columns, as in frame,x0,y0,x1,y1,label,score")


def number(row: Row, name: str) -> float:
    """1,234 could have a decimal comma or be over a thousand."""
    text = row.get(name, "")
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text) and name not in ("time", "score"):
        raise ValueError(f"{name} is {text}, which could mean two things. Use no thousands mark")
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", text):
        raise ValueError(f"{name} is {text!r}, not a number" if text else f"it has no {name}")
    return float(text.replace(",", "."))


def box_of(row: Row) -> cudaops.Box:
    if "x0" in row:
        x0, y0, x1, y1 = (number(row, name) for name in ("x0", "y0", "x1", "y1"))
    else:
        x0, y0 = number(row, "x"), number(row, "y")
        x1, y1 = x0 + number(row, "width"), y0 + number(row, "height")
    if 0 < max(x1, y1) <= 1:
        raise ValueError("the box is in fractions of the picture, and must be in pixels")
    score = number(row, "score") if row.get("score") else None
    return cudaops.Box(x0, y0, x1, y1, row.get("label", ""), score)


def read_boxes(path: Path) -> list[tuple[str, float, cudaops.Box]]:
    """Each with "frame" or "time", and its value."""
    boxes, where = [], ""
    try:
        text = path.read_text(encoding="utf-8-sig")
        rows = read_json(text) if text.lstrip().startswith(("[", "{")) else read_csv(text)
        for place, row in rows.items():
            where = f", {place}"
            if any(row.values()):
                unit = "time" if "time" in row and "frame" not in row else "frame"
                boxes.append((unit, number(row, unit), box_of(row)))
    except UnicodeError:
        sys.exit(f'{path} is not UTF-8. In a spreadsheet, save it as "CSV UTF-8".')
    except (ValueError, TypeError, AttributeError, csv.Error) as error:
        sys.exit(f"{path}{where}: {error}")
    if not boxes:
        sys.exit(f"{path} has no boxes.")
    return sorted(boxes, key=lambda one: one[1], reverse=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path)
    parser.add_argument("boxes", type=Path)
    parser.add_argument("output", type=Path, help="a new MP4 file, without sound")
    parser.add_argument("--hide", action="store_true", help="redact the boxes")
    args = parser.parse_args()
    boxes = read_boxes(args.boxes)
    if len({unit for unit, _, _ in boxes}) > 1:
        sys.exit(f"{args.boxes}: some rows have a frame, and others a time.")

    def look_up(frame: cudaops.Frame) -> list[cudaops.Box]:
        """A time that was rounded still finds its own frame."""
        now = {"frame": frame.index, "time": (frame.time or 0) + 0.006}
        found = []
        while boxes and boxes[-1][1] <= now[boxes[-1][0]]:
            found.append(boxes.pop()[2])
        if off := [box for box in found if box.x0 >= frame.width or box.y0 >= frame.height]:
            raise ValueError(f"{off[0]} lies off the {frame.width}x{frame.height} picture.")
        return found

    Gst.init([])
    element = "cudaredact require-source=false" if args.hide else "cudaannotate"
    description = PIPELINE.format(element=element)
    pipeline = Gst.parse_launch_full(description, None, Gst.ParseFlags.FATAL_ERRORS)
    pipeline.get_by_name("input").props.location = str(args.input)
    pipeline.get_by_name("output").props.location = str(args.output)
    cudaops.attach(pipeline.get_by_name("boxes"), look_up)
    args.output.touch(exist_ok=False)
    try:
        cudaops.run(pipeline)
        if boxes:
            sys.exit(f"{args.boxes} has a box for {boxes[0][0]} {boxes[0][1]:g}, past the end.")
    except BaseException:
        args.output.unlink()
        raise


if __name__ == "__main__":
    try:
        main()
    except (cudaops.Error, GLib.Error, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped. Nothing was written.")
