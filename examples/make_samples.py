#!/usr/bin/python3
"""Write the files that the recipes in the manual read: short clips, masks and a logo."""

import argparse
import functools
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

WIDTH, HEIGHT, FRAMES = 640, 360, 25
SIZE = (WIDTH, HEIGHT)
READ = "fdsrc blocksize=1000000 ! rawvideoparse format={} width={} height={} framerate=25/1"
H264 = "videoconvert ! video/x-raw,colorimetry=bt709 ! openh264enc bitrate=4000000 ! h264parse"
SUBTITLES = """1
00:00:01,000 --> 00:00:03,000
Good evening.

2
00:00:05,000 --> 00:00:07,000
The sun is still up.
"""
SOUND = (
    f" audiotestsrc num-buffers={FRAMES} samplesperbuffer=1920 ! audio/x-raw,rate=48000,channels=2"
    " ! avenc_aac ! queue ! mux."
)


def font(size: int) -> Any:
    return ImageFont.truetype("DejaVuSans-Bold.ttf", size)


@functools.cache
def shaded(top: str, bottom: str) -> Image.Image:
    return ImageOps.colorize(Image.linear_gradient("L").resize(SIZE), top, bottom)


def landscape(frame: int) -> Image.Image:
    picture = shaded("#3070c8", "#e8e0d0").copy()
    pen = ImageDraw.Draw(picture)
    pen.ellipse((250 + 2 * frame, 50, 320 + 2 * frame, 120), "#f8e890")
    pen.ellipse((-200, 210, 420, 620), "#589048")
    pen.ellipse((220, 240, 900, 640), "#70a850")
    pen.rectangle((430, 190, 570, 280), "#e0d0b0")
    pen.polygon([(415, 190), (500, 135), (585, 190)], "#a84830")
    for left in (448, 515):
        pen.rectangle((left, 208, left + 37, 248), "#385878")
    return picture


def speaker(frame: int, backdrop: tuple[str, str] = ("#503060", "#b06878")) -> Image.Image:
    picture = shaded(*backdrop).copy()
    pen = ImageDraw.Draw(picture)
    pen.ellipse((190, 230, 450, 520), "#283048")
    pen.ellipse((245 + frame, 70, 385 + frame, 240), "#d8a880")
    return picture


def portrait(frame: int) -> Image.Image:
    """Enough of a face for OpenCV's cascade."""
    face = Image.new("RGBA", SIZE)
    pen = ImageDraw.Draw(face)
    pen.ellipse((190, 250, 450, 520), "#283048")
    pen.ellipse((240, 50, 400, 220), "#403020")
    pen.ellipse((250, 75, 390, 260), "#e0b090")
    for left in (272, 332):
        pen.ellipse((left - 2, 132, left + 38, 140), "#503828")
        pen.ellipse((left, 144, left + 36, 162), "#987860")
        pen.ellipse((left + 10, 146, left + 26, 160), "#282020")
    pen.ellipse((306, 188, 334, 198), "#a87860")
    pen.ellipse((294, 214, 346, 226), "#984848")
    picture = landscape(0)
    face = face.filter(ImageFilter.GaussianBlur(2))
    picture.paste(face, (4 * frame - 150, 0), face)
    return picture


def spinner(frame: int) -> Image.Image:
    """A disc with a slice missing, which goes round in 20 frames."""
    picture = Image.new("RGBA", (256, 256))
    ImageDraw.Draw(picture).pieslice((0, 0, 255, 255), 18 * frame, 18 * frame + 270, "#d83040")
    return picture.reduce(4)


def no_signal() -> Image.Image:
    picture = Image.new("RGB", SIZE, "#202020")
    pen = ImageDraw.Draw(picture)
    for cell in range(4):
        middle = (WIDTH * (1 + cell % 2 * 2) // 4, HEIGHT * (1 + cell // 2 * 2) // 4)
        pen.text(middle, "NO SIGNAL", "#c0c0c0", font(28), anchor="mm")
    return picture


def logo() -> Image.Image:
    picture = Image.new("RGBA", (480, 192))
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((0, 0, 479, 191), 48, "#d83040")
    pen.text((240, 96), "LOGO", "white", font(120), anchor="mm")
    return picture.reduce(4)


def lower_third() -> Image.Image:
    """A caption on a bar that fades out to the right, with straight alpha."""
    picture = Image.new("RGBA", SIZE)
    pen = ImageDraw.Draw(picture)
    for x in range(WIDTH):
        pen.line((x, 280, x, 335), (20, 30, 110, min(230, (WIDTH - x) * 2 // 3)))
    pen.text((30, 308), "Evening news", "white", font(32), anchor="lm")
    return picture


def privacy_mask() -> Image.Image:
    mask = Image.new("L", SIZE, "black")
    ImageDraw.Draw(mask).rectangle((432, 192, 575, 271), "white")
    return mask


def falloff(corner: float) -> Any:
    """1 in the middle of the frame, and `corner` in its corners."""
    x, y = np.meshgrid(np.linspace(-1, 1, WIDTH), np.linspace(-1, 1, HEIGHT))
    return 1 - (1 - corner) * (x * x + y * y) / 2


def to_image(codes: Any) -> Image.Image:
    return Image.fromarray(np.rint(codes).astype(np.uint8))


def launch(description: str, folder: Path, data: bytes = b"") -> None:
    # Python would feed a pipe 4 KiB at a time.
    with tempfile.TemporaryFile() as frames:
        frames.write(data)
        frames.seek(0)
        command = ["gst-launch-1.0", "-q", *description.split()]
        subprocess.run(command, stdin=frames, cwd=folder, check=True, stderr=subprocess.PIPE)


def write_clip(path: Path, frames: Iterable[Image.Image], sound: str = "", via: str = H264) -> None:
    pictures = list(frames)
    read = READ.format("rgba", *pictures[0].size)
    muxer = "qtmux" if path.suffix == ".mov" else "mp4mux"
    launch(
        f"{read} ! {via} ! queue ! {muxer} name=mux ! filesink location={path.name}{sound}",
        path.parent,
        b"".join(picture.convert("RGBA").tobytes() for picture in pictures),
    )


def mark_as_turned_right(clip: Path) -> None:
    """Sets the track's display matrix, as a phone does. GStreamer 1.22's muxer cannot."""
    data = bytearray(clip.read_bytes())
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, 0, 1 << 16, 0, -(1 << 16), 0)
    clip.write_bytes(data)


def write_broadcast_samples(folder: Path, scene: list[Image.Image]) -> None:
    write_clip(folder / "programme.mp4", (landscape(frame // 4) for frame in range(8 * FRAMES)))
    write_clip(
        folder / "anamorphic.mp4",
        (frame.resize((360, 288)) for frame in scene),
        via=f"capssetter caps=video/x-raw,pixel-aspect-ratio=64/45 ! {H264}",
    )
    upright = (400, 0, 602, HEIGHT)
    write_clip(
        folder / "phone.mp4",
        (frame.resize((360, 640), box=upright).rotate(90, expand=True) for frame in scene),
    )
    mark_as_turned_right(folder / "phone.mp4")
    privacy_mask().resize((360, 640), box=upright).save(folder / "phone-mask.png")
    write_clip(folder / "spinner.mov", map(spinner, range(20)), via="pngenc")
    lower_third().crop((0, 280, WIDTH, 336)).save(folder / "caption.png")
    (folder / "subtitles.srt").write_text(SUBTITLES)
    write_clip(folder / "green.mp4", (speaker(n, ("#18c838", "#10a830")) for n in range(FRAMES)))
    write_clip(folder / "studio.mp4", map(speaker, range(3 * FRAMES)))
    no_signal().save(folder / "no-signal.png")
    camera = f"videotestsrc num-buffers={FRAMES} pattern=smpte100"
    launch(
        "concat name=parts adjust-base=false ! video/x-raw,width=320,height=180,framerate=25/1 "
        f"! {H264} ! matroskamux ! filesink location=flaky.mkv "
        f"{camera} ! parts. {camera} timestamp-offset=2000000000 ! parts.",
        folder,
    )


def in_pq(picture: Image.Image) -> bytes:
    """RGBA64_LE in BT.2100 PQ. The picture's brightest parts are raised to 1000 cd/m2."""
    relative = (np.asarray(picture) / 255) ** 2.4
    light = 203 * relative * (1 + 4.5 * relative.max(axis=2, keepdims=True) ** 12)
    to_bt2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
    power = (light @ np.transpose(to_bt2020) / 10000) ** (2610 / 16384)
    signal = ((107 + 2413 * power) / (128 + 2392 * power)) ** (2523 / 32)
    return bytes(np.rint(65535 * np.dstack([signal, np.ones((HEIGHT, WIDTH))])).astype("<u2"))


def write_hdr_samples(folder: Path, scene: list[Image.Image]) -> None:
    launch(
        f"{READ.format('rgba64-le', *SIZE)} ! capssetter caps=video/x-raw,colorimetry=1:1:14:7 "
        "! videoconvert ! video/x-raw,format=I420_10LE,colorimetry=bt2100-pq "
        "! x265enc speed-preset=ultrafast ! h265parse ! mp4mux ! filesink location=hdr.mp4",
        folder,
        b"".join(map(in_pq, scene)),
    )
    dim = [frame.point(lambda code: code // 2) for frame in scene]
    write_clip(folder / "dark.mp4", dim + 3 * scene)


def write_redaction_samples(folder: Path) -> None:
    def in_front(frame: int) -> tuple[Image.Image, Image.Image]:
        outline = (
            speaker(frame, ("black", "black")).convert("L").point(lambda code: 255 * (code > 0))
        )
        return Image.composite(speaker(frame), landscape(0), outline), outline.reduce(2)

    call, person = zip(*map(in_front, range(FRAMES)), strict=True)
    write_clip(folder / "call.mp4", call)
    write_clip(folder / "person.mp4", person)
    write_clip(folder / "face.mp4", map(portrait, range(FRAMES)))


def write_samples(folder: Path) -> None:
    folder.mkdir(parents=True)
    scene = [landscape(frame) for frame in range(FRAMES)]
    write_clip(folder / "input.mp4", scene, SOUND)
    write_clip(folder / "speaker.mp4", map(speaker, range(FRAMES)))
    logo().save(folder / "logo.png")
    privacy_mask().save(folder / "privacy.png")
    to_image(255 * falloff(0.15)).reduce(4).save(folder / "vignette.png")

    flat = falloff(0.5)
    write_clip(folder / "uneven.mp4", (to_image(frame * flat[..., None]) for frame in scene))
    to_image(255 * flat.min() / flat).save(folder / "correction.png")

    caption = lower_third()
    fill = Image.new("RGB", SIZE, (20, 30, 110))
    fill.paste(caption.crop((0, 280, WIDTH, 336)).convert("RGB"), (0, 280))
    write_clip(folder / "fill.mp4", [fill] * FRAMES)
    write_clip(folder / "key.mp4", [caption.getchannel("A")] * FRAMES)
    red, green, blue, alpha = caption.convert("RGBa").split()
    (folder / "page.bgra").write_bytes(Image.merge("RGBA", (blue, green, red, alpha)).tobytes())
    write_broadcast_samples(folder, scene)
    write_hdr_samples(folder, scene)
    write_redaction_samples(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder")
    folder = parser.parse_args().folder
    try:
        write_samples(folder)
    except OSError as error:
        sys.exit(f"Could not write the samples: {error}")
    except subprocess.CalledProcessError as error:
        sys.exit(f"Could not encode the samples: {error.stderr.decode(errors='replace')}")
    print(f"Wrote the samples to {folder}")


if __name__ == "__main__":
    main()
