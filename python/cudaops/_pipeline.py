"""Starting, watching and stopping a pipeline."""

import atexit
import ctypes
import warnings

from ._plugin import Error, GObject, Gst, address_of, library

# Nanoseconds. Ctrl-C gets through only between waits.
LONGEST_WAIT = 100_000_000
NEWS = Gst.MessageType.EOS | Gst.MessageType.ERROR | Gst.MessageType.WARNING
NEWS |= Gst.MessageType.LATENCY

_watched: set[GObject.GObjectWeakRef] = set()


def pipeline_of(element: Gst.Element) -> Gst.Element:
    while (parent := element.get_parent()) is not None:
        element = parent
    return element


def stop_at_exit(element: Gst.Element) -> None:
    """A streaming thread that calls into an interpreter that is closing takes the process down."""
    _watched.difference_update([ref for ref in tuple(_watched) if ref() is None])
    _watched.add(element.weak_ref())


@atexit.register
def _stop_pipelines() -> None:
    for ref in tuple(_watched):
        if (element := ref()) is not None:
            pipeline_of(element).set_state(Gst.State.NULL)


def try_to_share_context(pipeline: Gst.Element, device_id: int, *, needs_gpu: bool) -> bool:
    has_no_gpu = ctypes.c_bool()
    fault = library().cudaops_python_share_context(
        address_of(pipeline, Gst.Element), device_id, ctypes.byref(has_no_gpu)
    )
    if fault and needs_gpu:
        raise Error(fault.decode())
    if fault and not has_no_gpu:
        warnings.warn(fault.decode(), RuntimeWarning, stacklevel=3)
    return not fault


def share_context(pipeline: Gst.Element, device_id: int = 0) -> bool:
    """Has a pipeline work in the GPU's primary context, so that its frames need no copy.

    Call it before the pipeline starts. It returns whether there is a GPU to use.
    """
    return try_to_share_context(pipeline, device_id, needs_gpu=False)


def read_bus(pipeline: Gst.Element, wait: int, prefix: str = "") -> bool:
    """Raises the first error, and says whether the stream has ended."""
    bus = pipeline.get_bus()
    while message := bus.timed_pop_filtered(wait, NEWS):
        if message.type == Gst.MessageType.EOS:
            return True
        if message.type == Gst.MessageType.ERROR:
            error, details = message.parse_error()
            raise Error(prefix + error.message) from Error(details)
        if message.type == Gst.MessageType.WARNING:
            warnings.warn(prefix + message.parse_warning()[0].message, RuntimeWarning, stacklevel=3)
        else:
            pipeline.recalculate_latency()
    return False


def has_dead_demuxer(element: Gst.Element | None) -> bool:
    if isinstance(element, Gst.Bin):
        children = map(element.get_child_by_index, range(element.get_children_count()))
        return any(map(has_dead_demuxer, children))
    pad = (
        element.get_static_pad("sink") if element is not None and element.numsrcpads == 0 else None
    )
    return pad is not None and pad.get_task_state() == Gst.TaskState.PAUSED


def check_start(pipeline: Gst.Element, prefix: str = "") -> None:
    """decodebin loses the error of a demuxer that fails at once, and then waits for ever."""
    if pipeline.get_state(0).state < Gst.State.PAUSED and has_dead_demuxer(pipeline):
        read_bus(pipeline, LONGEST_WAIT, prefix)
        if has_dead_demuxer(pipeline):
            raise Error(f"{prefix}The file holds no stream that can be read. It may be damaged.")


def run(pipeline: Gst.Pipeline) -> None:
    """Plays a pipeline to its end, and stops it however that goes. Its errors are raised."""
    try:
        has_failed = pipeline.set_state(Gst.State.PLAYING) == Gst.StateChangeReturn.FAILURE
        while not read_bus(pipeline, LONGEST_WAIT):
            if has_failed:
                raise Error("The pipeline could not start.")
            check_start(pipeline)
    finally:
        pipeline.set_state(Gst.State.NULL)
