"""GStreamer, and the functions that the plugin exports for this package (gst/python/exports.cc)."""

import ctypes
import functools
from ctypes import c_bool, c_char_p, c_double, c_int, c_size_t, c_void_p

try:
    import gi

    gi.require_version("Gst", "1.0")
    from gi.repository import GLib as GLib
    from gi.repository import GObject as GObject
    from gi.repository import Gst as Gst
except (ImportError, ValueError) as error:
    raise ImportError(
        f"cudaops needs PyGObject and GStreamer's typelib ({error}). On Debian or Ubuntu, install "
        "python3-gi and gir1.2-gstreamer-1.0, and make a venv with --system-site-packages."
    ) from None


class Error(RuntimeError):
    """The plugin is missing, the GPU cannot be used, or a pipeline has failed."""


class FrameFacts(ctypes.Structure):
    _fields_ = (("width", c_int), ("height", c_int), ("device_id", c_int), ("time", c_double))


class SourceMap(ctypes.Structure):
    _fields_ = (("matrix", c_double * 6), ("width", c_int), ("height", c_int))


class Region(ctypes.Structure):
    _fields_ = (
        *((name, c_int) for name in ("x", "y", "width", "height")),
        ("label", c_char_p),
        ("score", c_double),
    )


# Those with a result return the text of a fault, or null.
FUNCTIONS = {
    "share_context": (c_char_p, c_void_p, c_int, c_void_p),
    "describe": (c_char_p, c_void_p, c_void_p),
    "source_map": (None, c_void_p, c_void_p),
    "make_tensor": (c_char_p, c_void_p, c_bool, c_bool, c_void_p, c_void_p),
    "add_region_probe": (None, c_void_p),
    "stage_regions": (None, c_void_p, c_size_t),
}
HOW_TO_GET_IT = (
    "pip does not install the plugin. In a checkout of gst-cudaops, run scripts/package and "
    "install the .deb, or build it with Meson and add build/gst to GST_PLUGIN_PATH."
)


@functools.cache
def library() -> ctypes.CDLL:
    Gst.init([])
    plugin = Gst.Plugin.load_by_name("cudaops")
    if plugin is None:
        raise Error(f"GStreamer does not find the cudaops plugin. {HOW_TO_GET_IT}")
    loaded = ctypes.CDLL(plugin.get_filename())
    for name, (result, *arguments) in FUNCTIONS.items():
        function = getattr(loaded, f"cudaops_python_{name}", None)
        if function is None:
            raise Error(f"{plugin.get_filename()} is older than this package. {HOW_TO_GET_IT}")
        function.restype, function.argtypes = result, arguments
    return loaded


def address_of(wrapper: object, kind: type) -> int:
    """PyGObject hashes a wrapper by the address of what it wraps."""
    if not isinstance(wrapper, kind):
        raise TypeError(f"A Gst.{kind.__name__} is needed, not {wrapper!r}.")
    return hash(wrapper)
