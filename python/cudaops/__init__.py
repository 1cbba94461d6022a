"""Video frames as DLPack tensors, and a model's boxes back into a GStreamer pipeline."""

from ._attach import attach
from ._frame import Box, Frame
from ._frames import frames
from ._pipeline import run, share_context
from ._plugin import Error

__all__ = ["Box", "Error", "Frame", "attach", "frames", "run", "share_context"]
