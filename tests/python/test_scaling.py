"""Layers and masks scale as Pillow's BILINEAR does on floats, to the nearest code."""

import itertools
from typing import Any

import numpy as np
from PIL import Image

from support import Gst, InFolder, play

Size = tuple[int, int]

FORMATS: dict[str, Any] = {"RGBA": np.dtype("u1"), "RGBA64_LE": np.dtype("<u2")}
BOUNDS = {"RGBA": 0.51, "RGBA64_LE": 0.55}
# From and to: up, down, each at once, one side alone, nearly the same, and single pixels.
SIZES = [
    ((17, 11), (64, 47)),
    ((200, 150), (37, 23)),
    ((90, 7), (13, 60)),
    ((33, 20), (33, 45)),
    ((64, 64), (63, 65)),
    ((1, 1), (9, 5)),
    ((301, 129), (1, 1)),
]


def source(name: str, video_format: str, size: Size) -> str:
    caps = f"video/x-raw,format={video_format},width={size[0]},height={size[1]},framerate=1/1"
    return f"appsrc name={name} format=time caps={caps}"


def resized(picture: Any, size: Size) -> Any:
    planes = [Image.fromarray(picture[..., c].astype(np.float32)) for c in range(4)]
    return np.dstack(
        [np.asarray(plane.resize(size, Image.Resampling.BILINEAR)) for plane in planes]
    )


class Scaling(InFolder):
    def check(self, element: str, pad: str) -> None:
        """Gives the element a white frame, and on `pad` opaque noise of another size."""
        random = np.random.default_rng(2)
        for (name, sample), (own, size) in itertools.product(FORMATS.items(), SIZES):
            white = np.iinfo(sample).max
            noise = random.integers(0, white, (own[1], own[0], 4), sample, endpoint=True)
            noise[..., 3] = white
            frame = np.full((size[1], size[0], 4), white, sample)

            pipeline = Gst.parse_launch(
                f"{source('main', name, size)} ! {element.format(*size)} name=it "
                f"! filesink name=out {source('side', name, own)} ! it.{pad}"
            )
            pipeline.get_by_name("out").props.location = str(self.folder / "out")
            play(pipeline, side=[noise.tobytes()], main=[frame.tobytes()])
            result = np.fromfile(self.folder / "out", sample).reshape(frame.shape)
            with self.subTest(format=name, own=own, size=size):
                self.assertLessEqual(np.abs(result - resized(noise, size)).max(), BOUNDS[name])

    def test_an_opaque_layer(self) -> None:
        self.check("cudaalphacomp layer_0::width={} layer_0::height={}", "layer_0")

    def test_a_mask(self) -> None:
        self.check("cudamulscale", "mask")
