"""The frames of a file or a stream."""

import operator
import os
import re
import warnings
from collections.abc import Generator
from pathlib import Path
from typing import Literal

from ._frame import Frame
from ._pipeline import LONGEST_WAIT, check_start, read_bus, stop_at_exit, try_to_share_context
from ._plugin import Error, GObject, Gst, library

FORMATS = {"CHW": "RGBP", "HWC": "RGB"}
LONGEST_SIDE = 16384


def frames(
    source: str | os.PathLike[str],
    width: int | None = None,
    height: int | None = None,
    layout: Literal["CHW", "HWC"] = "CHW",
    device: str = "auto",
    **properties: object,
) -> Generator[Frame, None, None]:
    """The frames of a file or URI, upright, in SDR and RGB, by way of cudaresize.

    `device` is "auto", "cpu" or "cuda:N", and `properties` are those of cudaresize. A file gives
    every frame, and a live source the newest. Leaving the loop stops the pipeline.
    """
    if layout not in FORMATS:
        raise ValueError(f'layout must be "CHW" or "HWC", not {layout!r}.')
    if not (choice := re.fullmatch(r"auto|cpu|cuda(?::(\d{1,4}))?", str(device))):
        raise ValueError(f'device must be "auto", "cpu" or "cuda:N", not {device!r}.')
    fields = f"format={FORMATS[layout]},pixel-aspect-ratio=1/1"
    for name, side in (("width", width), ("height", height)):
        if side is not None:
            if not 1 <= operator.index(side) <= LONGEST_SIDE:
                raise ValueError(f"{name} must be from 1 to {LONGEST_SIDE}, not {side}.")
            fields += f",{name}={operator.index(side)}"

    library()
    pipeline = Gst.Pipeline()
    device_id = int(choice[1] or 0)
    on_gpu = choice[0] != "cpu" and try_to_share_context(
        pipeline, device_id, needs_gpu=choice[0] != "auto"
    )
    decoder, resize, sink = map(make, ("uridecodebin", "cudaresize", "appsink"))
    decoder.set_properties(
        uri=uri_of(source), caps=Gst.Caps.from_string("video/x-raw(ANY)"), expose_all_streams=False
    )
    decoder.connect("autoplug-sort", prefer_nvdec, device_id if on_gpu else None)
    decoder.connect("pad-added", link_first, resize.get_static_pad("sink"))
    for name, value in ({"backend": "cuda" if on_gpu else "cpu"} | properties).items():
        set_property(resize, name, value)
    caps = Gst.Caps.from_string(f"video/x-raw{'(memory:CUDAMemory)' * on_gpu},{fields}")
    sink.set_properties(caps=caps, sync=False, max_buffers=4, enable_last_sample=False)
    for element in (decoder, resize, sink):
        pipeline.add(element)
    resize.link(sink)
    stop_at_exit(pipeline)
    return pull(pipeline, sink, f"{os.fspath(source)}: ")


def make(name: str) -> Gst.Element:
    if (factory := Gst.ElementFactory.find(name)) is None:
        raise Error(f"GStreamer has no {name}. Install gstreamer1.0-plugins-base.")
    return factory.create(None)


def uri_of(source: str | os.PathLike[str]) -> str:
    if isinstance(source, str) and re.match(r"[A-Za-z][A-Za-z0-9+.-]*://", source):
        return source
    return Path(source).resolve(strict=True).as_uri()


def set_property(element: Gst.Element, name: str, value: object) -> None:
    """GObject would only log a value that is out of range, and go on without it."""
    if (spec := element.find_property(name)) is None:
        raise TypeError(f"cudaresize has no property {name!r}.")
    if spec.value_type.is_a(GObject.TYPE_ENUM):
        known = type(element.get_property(name)).__enum_values__.values()
        nicks = {one.value_nick: one for one in known}
        if value not in (*nicks, *known):
            raise ValueError(f"{name} must be one of {', '.join(nicks)}, not {value!r}.")
        value = nicks.get(value, value)
    elif hasattr(spec, "minimum") and not spec.minimum <= value <= spec.maximum:
        raise ValueError(f"{name} must be from {spec.minimum} to {spec.maximum}, not {value!r}.")
    element.set_property(name, value)


def prefer_nvdec(
    _bin: Gst.Bin,
    _pad: Gst.Pad,
    _caps: Gst.Caps,
    factories: list[Gst.ElementFactory],
    device_id: int | None,
) -> list[Gst.ElementFactory]:
    """Puts the device's decoders before the others, and leaves out those of other devices."""

    def place(factory: Gst.ElementFactory) -> int:
        if factory.get_plugin_name() != "nvcodec":
            return 2 if factory.list_is_type(Gst.ELEMENT_FACTORY_TYPE_DECODER) else 0
        number = re.search(r"device(\d+)", factory.get_name())
        return 1 if device_id == (int(number[1]) if number else 0) else -1

    return sorted((factory for factory in factories if place(factory) >= 0), key=place)


def link_first(_bin: Gst.Bin, pad: Gst.Pad, sink_pad: Gst.Pad) -> None:
    if not sink_pad.is_linked() and pad.query_caps(None).to_string().startswith("video/"):
        pad.link(sink_pad)


def pull(pipeline: Gst.Pipeline, sink: Gst.Element, prefix: str) -> Generator[Frame, None, None]:
    try:
        if pipeline.set_state(Gst.State.PAUSED) == Gst.StateChangeReturn.NO_PREROLL:
            sink.set_properties(max_buffers=1, drop=True)
        pipeline.set_state(Gst.State.PLAYING)
        frame, has_ended = None, False
        while True:
            has_ended = has_ended or read_bus(pipeline, 0, prefix)
            if sample := sink.emit("try-pull-sample", LONGEST_WAIT):
                last = sample.get_buffer()
                frame = Frame(sample, frame.index + 1 if frame else 0)
                yield frame
            elif has_ended:
                break
            else:
                check_start(pipeline, prefix)
        if frame is None:
            raise Error(f"{prefix}It holds no frame that can be decoded.")
        warn_of_early_end(pipeline, frame.time, last.duration, prefix)
    except Error as error:
        if "no suitable plugins" not in str(error.__cause__):
            raise
        raise Error(f"{prefix}It holds no video that an installed decoder reads.") from error
    finally:
        pipeline.set_state(Gst.State.NULL)


def warn_of_early_end(pipeline: Gst.Pipeline, time: float | None, lasts: int, prefix: str) -> None:
    """Demuxers end a torn file quietly. It is no error, as sound may outlast the pictures."""
    is_known, length = pipeline.query_duration(Gst.Format.TIME)
    if not is_known or time is None or lasts == Gst.CLOCK_TIME_NONE:
        return
    end, stated = time + lasts / Gst.SECOND, length / Gst.SECOND
    if end < stated - 0.5:
        words = f"{prefix}The video ends at {end:.1f} s of {stated:.1f}. The file may be cut short."
        warnings.warn(words, RuntimeWarning, stacklevel=3)
