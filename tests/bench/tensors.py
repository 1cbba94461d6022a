"""NV12 1080p in CUDA memory to a letterboxed 640x640 tensor of halves in PyTorch, three ways.

It needs a GPU, PyTorch and OpenCV, the plugin on GST_PLUGIN_PATH and python/ on PYTHONPATH.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import cv2
import gi
import numpy as np
import torch
from torch.nn import functional

gi.require_version("Gst", "1.0")
from gi.repository import Gst

import cudaops

WIDTH, HEIGHT, GREY = 1920, 1080, 114
SOURCE = f"""videotestsrc num-buffers=1 pattern=snow
    ! video/x-raw,format=NV12,width={WIDTH},height={HEIGHT}
    ! cudaupload ! video/x-raw(memory:CUDAMemory) ! imagefreeze"""
Tensors = Iterator[Any]


def samples(description: str) -> Iterator[Gst.Sample]:
    pipeline = Gst.parse_launch(
        f"{SOURCE} ! {description} ! appsink name=out sync=false max-buffers=4"
    )
    cudaops.share_context(pipeline)
    pipeline.set_state(Gst.State.PLAYING)
    sink = pipeline.get_by_name("out")
    try:
        while True:
            yield sink.emit("try-pull-sample", 20 * Gst.SECOND)
    finally:
        pipeline.set_state(Gst.State.NULL)


def ours(method: str) -> Tensors:
    caps = "video/x-raw(memory:CUDAMemory),format=RGBP,width=640,height=640"
    for sample in samples(f"cudaresize method={method} border-color=0x727272 ! {caps}"):
        yield torch.from_dlpack(cudaops.Frame(sample)).half().div_(255)


def in_pytorch() -> Tensors:
    """It scales before it converts, and its frame is a tensor already, which both spare it work."""
    frame = torch.randint(256, (HEIGHT * 3 // 2, WIDTH), dtype=torch.uint8, device="cuda")
    rows = [[1.164, 0, 1.793], [1.164, -0.213, -0.533], [1.164, 2.112, 0]]
    matrix = torch.tensor(rows, device="cuda").half() / 255
    offset = -matrix @ torch.tensor([[16], [128], [128]], device="cuda").half()
    while True:
        luma = frame[None, None, :HEIGHT]
        chroma = frame[HEIGHT:].view(1, HEIGHT // 2, WIDTH // 2, 2).permute(0, 3, 1, 2)
        planes = [
            functional.interpolate(one.half(), (360, 640), mode="bilinear")
            for one in (luma, chroma)
        ]
        rgb = torch.addmm(offset, matrix, torch.cat(planes, 1).reshape(3, -1)).clamp_(0, 1)
        yield functional.pad(rgb.view(3, 360, 640), (0, 0, 140, 140), value=GREY / 255)


def by_way_of_the_host() -> Tensors:
    for sample in samples("cudadownload ! video/x-raw"):
        buffer = sample.get_buffer()
        nv12 = np.frombuffer(buffer.extract_dup(0, WIDTH * HEIGHT * 3 // 2), np.uint8)
        rgb = cv2.resize(cv2.cvtColor(nv12.reshape(-1, WIDTH), cv2.COLOR_YUV2RGB_NV12), (640, 360))
        boxed = cv2.copyMakeBorder(rgb, 140, 140, 0, 0, cv2.BORDER_CONSTANT, value=(GREY,) * 3)
        yield torch.from_numpy(boxed).cuda().permute(2, 0, 1).half().div_(255)


def microseconds(tensors: Tensors, count: int) -> float:
    for _ in range(50):
        assert next(tensors).shape == (3, 640, 640)
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(count):
        next(tensors)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / count * 1e6


def main() -> None:
    Gst.init([])
    ways: dict[str, tuple[Callable[[], Tensors], int]] = {
        "`cudaresize method=bilinear`": (lambda: ours("bilinear"), 4000),
        "`cudaresize`, with its default `catrom`": (lambda: ours("catrom"), 4000),
        "PyTorch's own operations, bilinear": (in_pytorch, 2000),
        "`cudadownload`, OpenCV's bilinear, and an upload": (by_way_of_the_host, 200),
    }
    rounds = [[microseconds(make(), count) for make, count in ways.values()] for _ in range(3)]
    print("| Way | µs a frame | Least and most |\n|---|--:|--:|")
    for name, times in zip(ways, zip(*rounds, strict=True), strict=True):
        print(f"| {name} | {statistics.median(times):.0f} | {min(times):.0f}, {max(times):.0f} |")


if __name__ == "__main__":
    main()
