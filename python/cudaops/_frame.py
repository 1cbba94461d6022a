"""What a model takes, and what it gives back."""

import ctypes
import math
import sys
from dataclasses import dataclass
from typing import SupportsFloat

from ._plugin import FrameFacts, Gst, SourceMap, address_of, library

DLPACK_CPU, DLPACK_CUDA = 1, 2
# A capsule keeps only the address of its name, and may outlive this module.
CAPSULE_NAME = b"dltensor"
ctypes.pythonapi.Py_IncRef(ctypes.py_object(CAPSULE_NAME))
new_capsule = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
)(("PyCapsule_New", ctypes.pythonapi))


@dataclass(frozen=True, init=False)
class Box:
    """From the top left corner (x0, y0) to the bottom right one, in a frame's pixels."""

    x0: float
    y0: float
    x1: float
    y1: float
    label: str
    score: float | None

    def __init__(
        self,
        x0: SupportsFloat,
        y0: SupportsFloat,
        x1: SupportsFloat,
        y1: SupportsFloat,
        label: str = "",
        score: SupportsFloat | None = None,
    ) -> None:
        vars(self).update(x0=float(x0), y0=float(y0), x1=float(x1), y1=float(y1))
        vars(self).update(label=label, score=None if score is None else float(score))
        if not isinstance(label, str):
            raise TypeError(f"A box's label must be text, not {label!r}.")
        if not all(map(math.isfinite, (self.x0, self.y0, self.x1, self.y1, self.score or 0))):
            raise ValueError(f"{self} has a number that is not finite.")
        if self.x1 < self.x0 or self.y1 < self.y0:
            raise ValueError(f"{self} is backward: x1 and y1 are the right and bottom edges.")


class Frame:
    """A picture for `from_dlpack()` of PyTorch, CuPy, JAX or NumPy.

    The tensor is of bytes: (3, height, width) for RGBP and BGRP, (height, width, channels) for RGB,
    BGR and RGBA, and (height, width) for GRAY8. `time` is in seconds of stream time, or None.
    """

    def __init__(self, sample: Gst.Sample, index: int = 0) -> None:
        self._sample = sample
        self._address = address_of(sample, Gst.Sample)
        facts = FrameFacts()
        if fault := library().cudaops_python_describe(self._address, ctypes.byref(facts)):
            raise ValueError(fault.decode())
        self.index = index
        self.width: int = facts.width
        self.height: int = facts.height
        self.time: float | None = None if math.isnan(facts.time) else facts.time
        self._device = (DLPACK_CPU, 0) if facts.device_id < 0 else (DLPACK_CUDA, facts.device_id)

    def __repr__(self) -> str:
        device = f"cuda:{self._device[1]}" if self._device[0] == DLPACK_CUDA else "cpu"
        return f"<Frame {self.index} at {self.time} s, {self.width}x{self.height}, on {device}>"

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        moves = dl_device is not None and tuple(dl_device) != self._device
        if moves and (copy is False or dl_device != (DLPACK_CPU, 0)):
            raise BufferError(f"{self} cannot be shared with DLPack device {dl_device}.")
        # JAX refuses rows with padding, and the protocol gives it no way to say so.
        is_for_jax = sys._getframe(1).f_globals.get("__name__", "").startswith("jax.")
        tensor = ctypes.c_void_p()
        if fault := library().cudaops_python_make_tensor(
            self._address, moves, copy or is_for_jax, stream, ctypes.byref(tensor)
        ):
            raise BufferError(fault.decode())
        return new_capsule(tensor, CAPSULE_NAME, library().cudaops_python_destroy_capsule)

    def to_source(self, box: Box) -> Box:
        """The box on the frame that cudaresize was given, as that is stored, and cut to it."""
        source = SourceMap((1, 0, 0, 0, 1, 0), self.width, self.height)
        library().cudaops_python_source_map(self._address, ctypes.byref(source))
        xx, xy, dx, yx, yy, dy = source.matrix
        corners = ((box.x0, box.y0), (box.x1, box.y1))
        x0, x1 = sorted(min(max(xx * x + xy * y + dx, 0), source.width) for x, y in corners)
        y0, y1 = sorted(min(max(yx * x + yy * y + dy, 0), source.height) for x, y in corners)
        return Box(x0, y0, x1, y1, box.label, box.score)
