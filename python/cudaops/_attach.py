"""A Python function as a detector in a pipeline."""

import itertools
import math
import operator
import traceback
from collections.abc import Callable, Iterable

from ._frame import Box, Frame
from ._pipeline import pipeline_of, share_context, stop_at_exit
from ._plugin import GLib, Gst, Region, address_of, library

Detector = Callable[[Frame], Iterable[Box]]


def attach(element: Gst.Element, function: Detector, every: int = 1) -> None:
    """Calls `function` with every nth frame that leaves `element`, in its streaming thread.

    The boxes go on that frame as region metas. Other frames go no further. An exception becomes an
    error on the bus, and its frame goes no further either.
    """
    address_of(element, Gst.Element)
    if (pad := element.get_static_pad("src")) is None:
        raise ValueError(f"{element.get_name()} has no pad named src.")
    if operator.index(every) < 1:
        raise ValueError(f"every must be 1 or more, not {every}.")
    pipeline = pipeline_of(element)
    is_stopped = pipeline.get_state(0)[1] == Gst.State.NULL
    if is_stopped and pipeline.get_context("gst.cuda.context") is None:
        share_context(pipeline)
    stop_at_exit(element)
    probe = Probe(function, every)
    kinds = Gst.PadProbeType
    pad.add_probe(kinds.BUFFER | kinds.BUFFER_LIST, probe.on_buffer)
    library().cudaops_python_add_region_probe(address_of(pad, Gst.Pad))


class Probe:
    def __init__(self, function: Detector, every: int) -> None:
        self.function = function
        self.every = every
        self.indices = itertools.count()
        self.to_skip = 0

    def on_buffer(self, pad: Gst.Pad, info: Gst.PadProbeInfo) -> Gst.PadProbeReturn:
        try:
            if info.type & Gst.PadProbeType.BUFFER_LIST:
                raise TypeError("Frames come in lists here. Attach it to an identity further on.")
            buffer = info.get_buffer()
            if buffer.get_size() == 0:
                return Gst.PadProbeReturn.OK
            index = next(self.indices)
            # The first frames after a seek would have no report.
            if self.to_skip == 0 or buffer.has_flags(Gst.BufferFlags.DISCONT):
                self.to_skip = self.every - 1
                self.detect(pad, buffer, index)
                return Gst.PadProbeReturn.OK
            self.to_skip -= 1
            # So that nothing downstream waits for this frame's report.
            if buffer.pts != Gst.CLOCK_TIME_NONE:
                pad.push_event(Gst.Event.new_gap(buffer.pts, buffer.duration))
        except BaseException as error:
            post_error(pad.get_parent_element(), error)
        return Gst.PadProbeReturn.DROP

    def detect(self, pad: Gst.Pad, buffer: Gst.Buffer, index: int) -> None:
        segment = pad.get_sticky_event(Gst.EventType.SEGMENT, 0).parse_segment()
        frame = Frame(Gst.Sample.new(buffer, pad.get_current_caps(), segment, None), index)
        boxes = self.function(frame)
        if not isinstance(boxes, Iterable):
            raise TypeError(f"It returned {boxes!r}, and not a list of boxes.")
        found = [region for box in boxes if (region := region_of(box, frame))]
        library().cudaops_python_stage_regions((Region * len(found))(*found), len(found))


def region_of(box: Box, frame: Frame) -> Region | None:
    """The frame's pixels that the box touches, if any."""
    if not isinstance(box, Box):
        raise TypeError(f"It returned {box!r}, which is not a cudaops.Box.")
    left, top = max(math.floor(box.x0), 0), max(math.floor(box.y0), 0)
    right, bottom = min(math.ceil(box.x1), frame.width), min(math.ceil(box.y1), frame.height)
    if right <= left or bottom <= top:
        return None
    label = box.label.encode(errors="replace") or None
    score = math.nan if box.score is None else box.score
    return Region(left, top, right - left, bottom - top, label, score)


def post_error(element: Gst.Element, error: BaseException) -> None:
    def printable(text: str) -> str:
        return text.replace("\0", " ").encode(errors="replace").decode()

    words = f"The function attached to {element.get_name()} failed: "
    words += "".join(traceback.format_exception_only(error)).strip()
    fault = GLib.Error.new_literal(
        Gst.LibraryError.quark(), printable(words), Gst.LibraryError.FAILED
    )
    details = printable("".join(traceback.format_exception(error)))
    element.post_message(Gst.Message.new_error(element, fault, details))
