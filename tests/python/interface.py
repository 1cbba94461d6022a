"""Describes the public interface as text. After a deliberate change, store the description:

meson devenv -C build /usr/bin/python3 $PWD/tests/python/interface.py \\
    kernels/libcudaops.so > tests/python/interface.txt
"""

import re
import sys
from collections.abc import Iterator
from typing import Any

from support import GObject, Gst, play, run

FLAGS = {
    "read": GObject.ParamFlags.READABLE,
    "write": GObject.ParamFlags.WRITABLE,
    "control": Gst.PARAM_CONTROLLABLE,
    "when-playing": Gst.PARAM_MUTABLE_PLAYING,
}
METAS = (
    "GstCudaOpsSourceMeta",
    "GstCudaOpsStatsMeta",
    "GstCudaOpsSumLnMeta",
    "GstCudaOpsZeroCrossingMeta",
)
NEWER_FORMATS = {"GBR_16LE", "A444_12LE"}  # GStreamer knows them from 1.24.
STREAMS = {
    "video": "videotestsrc num-buffers=1 ! {}",
    "video with zones": "videotestsrc num-buffers=1 ! {} zone-rows=2",
    "stamped video": "videotestsrc num-buffers=1 ! {} stamp=true",
    "audio": "audiotestsrc num-buffers=1 ! {}",
}
STATS_STREAMS = {
    "PQ": "videotestsrc num-buffers=1 ! video/x-raw,format=P010_10LE,colorimetry=bt2100-pq "
    "! {} bins=2 light-levels=true",
    "black": "videotestsrc num-buffers=1 pattern=black ! {} black-duration=0",
    "bars": "videotestsrc num-buffers=1 pattern=white ! videobox top=-40 ! {} bars-duration=0",
}


def factories() -> list[Gst.ElementFactory]:
    features = Gst.Registry.get().get_feature_list_by_plugin("cudaops")
    return sorted(features, key=lambda factory: factory.get_name())


def owners(factory: Gst.ElementFactory) -> dict[str, Gst.Object]:
    """A new element and one pad of each kind that it gives on request, by name."""
    element = factory.create()
    found = {factory.get_name(): element}
    for template in element.get_pad_template_list():
        if template.presence == Gst.PadPresence.REQUEST:
            found[f"{factory.get_name()}.{template.name_template}"] = element.request_pad(template)
    return found


def properties(owner: Gst.Object) -> list[Any]:
    ours = [spec for spec in owner.props if spec.owner_type.name.startswith("GstCudaOps")]
    return sorted(ours, key=lambda spec: spec.name)


def enum_values(spec: Any) -> dict[int, Any]:
    is_enum = spec.value_type.is_a(GObject.TYPE_ENUM)
    return dict(sorted(spec.enum_class.__enum_values__.items())) if is_enum else {}


def describe_property(owner: Gst.Object, spec: Any) -> str:
    # Python reads no GstValueArray unaided.
    is_array = spec.value_type.name == "GstValueArray"
    default = (
        Gst.util_get_object_array(owner, spec.name)[1].n_values
        if is_array
        else owner.get_property(spec.name)
    )
    words = [spec.name, spec.value_type.name]
    if values := enum_values(spec):
        words.append(f"default={values[default].value_nick}")
    else:
        words.append(f"default={default}")
    if hasattr(spec, "minimum"):
        words.append(f"range={spec.minimum}..{spec.maximum}")
    words.append(",".join(name for name, flag in FLAGS.items() if int(spec.flags) & int(flag)))
    return " ".join(words)


def system_formats(caps: Gst.Caps) -> Iterator[str]:
    """Those in CUDA memory vary with the build and with GStreamer's version."""
    for i in range(caps.get_size()):
        others = ("memory:CUDAMemory", "meta:GstVideoOverlayComposition")
        if caps.get_features(i).is_any():
            yield "any"
        elif not any(map(caps.get_features(i).contains, others)):
            listed = re.findall(r"format=\(string\)\{ (.*?) \}", caps.get_structure(i).to_string())
            yield from set(listed[0].split(", ")) - NEWER_FORMATS


def describe_element(factory: Gst.ElementFactory) -> Iterator[str]:
    templates = factory.get_static_pad_templates()
    for template in sorted(templates, key=lambda one: (one.presence, one.name_template)):
        pad = f"pad {factory.get_name()}.{template.name_template}"
        yield f"{pad} {template.direction.value_nick} {template.presence.value_nick}"
        yield f"{pad} takes {' '.join(sorted(system_formats(template.get_caps())))}"
    for name, owner in owners(factory).items():
        yield f"type {name} {owner.__gtype__.name}"
        for spec in properties(owner):
            yield f"property {name} {describe_property(owner, spec)}"
            for number, value in enum_values(spec).items():
                yield f"enum {spec.value_type.name} {value.value_nick}={number}"


def describe_messages(element: str) -> Iterator[str]:
    streams = STREAMS
    if element == "cudastats":
        streams = {name: one for name, one in STREAMS.items() if name != "audio"} | STATS_STREAMS
    for stream, description in streams.items():
        message = play(description.format(element) + " ! fakesink")[0]
        figures = message.get_structure()
        names = map(figures.nth_field_name, range(figures.n_fields()))
        typed = " ".join(f"{name}:{figures.get_field_type(name).name}" for name in names)
        yield f"message {figures.get_name()} on {stream}: {typed}"


def describe_library(path: str) -> Iterator[str]:
    for line in run("objdump", "-p", path).decode().splitlines():
        if "SONAME" in line:
            yield f"library {line.split()[-1]}"
    symbols = run("nm", "--dynamic", "--defined-only", "--just-symbols", path).decode().split()
    yield from (f"symbol {name}" for name in sorted(symbols))


def describe(library: str) -> list[str]:
    lines: list[str] = []
    for factory in factories():
        lines += describe_element(factory)
        if "Analyzer" in factory.get_metadata("klass"):
            lines += describe_messages(factory.get_name())
    lines += (f"meta {name}" for name in METAS if Gst.Meta.get_info(name))
    lines += describe_library(library)
    return list(dict.fromkeys(lines))


if __name__ == "__main__":
    print("\n".join(describe(sys.argv[1])))
