"""cudaresize beside Pillow, zscale and bwdif, and the commands of its page."""

import itertools
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from footage import WithFootage, watch
from recipes import RESIZE_PAGE, find_recipe, read_recipes
from support import InFolder, decode, launch, run

FILTERS = {
    "bilinear2": Image.Resampling.BILINEAR,
    "catrom": Image.Resampling.BICUBIC,
    "lanczos": Image.Resampling.LANCZOS,
}


def psnr(first, second):
    return 10 * np.log10(255**2 / np.mean(np.subtract(first, second, dtype=float) ** 2))


class Resize(InFolder):
    def ours(self, frames, caps, rest):
        (self.folder / "in").write_bytes(frames.tobytes())
        source = f"filesrc location=in blocksize={frames[0].nbytes} ! video/x-raw,framerate=25/1"
        data = launch(f"{source},{caps} ! cudaresize {rest} ! fdsink sync=false", cwd=self.folder)
        return np.frombuffer(data, np.uint8)

    def ffmpeg(self, frames, pixels, size, filters):
        command = f"ffmpeg -f rawvideo -pix_fmt {pixels} -s {size} -i - -vf {filters} -f rawvideo -"
        return np.frombuffer(run(*command.split(), input=frames.tobytes()), np.uint8)

    def test_grey_is_scaled_as_pillow_does(self):
        noise = np.random.default_rng(0).integers(0, 256, (1, 75, 100), np.uint8)
        for method, size in itertools.product(FILTERS, [(24, 19), (256, 131), (100, 30), (96, 76)]):
            wanted = Image.fromarray(noise[0].astype(np.float32)).resize(size, FILTERS[method])
            result = self.ours(
                noise,
                "format=GRAY8,width=100,height=75",
                f"method={method} sizing-policy=none "
                f"! video/x-raw,width={size[0]},height={size[1]}",
            )
            with self.subTest(method=method, size=size):
                self.assertLess(np.abs(result - np.clip(wanted, 0, 255).ravel()).max(), 0.51)

    def test_chroma_is_sited_as_zscale_does(self):
        noise = np.random.default_rng(0).integers(64, 192, (1, 96 * 64 * 3 // 2), np.uint8)
        sites = {"mpeg2": "left", "jpeg": "center", "cosited": "topleft"}
        for before, after, width in itertools.product(sites, ("mpeg2", "jpeg"), (48, 144)):
            height = width * 2 // 3
            result = self.ours(
                noise,
                f"format=I420,width=96,height=64,chroma-site={before}",
                f"! video/x-raw,width={width},chroma-site={after}",
            )
            wanted = self.ffmpeg(
                noise,
                "yuv420p",
                "96x64",
                f"zscale={width}:{height}:f=bicubic:param_a=0:param_b=0.5"
                f":cin={sites[before]}:c={sites[after]}",
            )
            # zscale mirrors the picture at its edges.
            error = (result - wanted.astype(int))[width * height :].reshape(2, height // 2, -1)
            with self.subTest(before=before, after=after, width=width):
                self.assertLessEqual(np.abs(error[:, 4:-4, 4:-4]).max(), 1)

    def test_deinterlacing_keeps_up_with_bwdif(self):
        """A textured patch moves over a still texture, and then the camera pans too."""
        noise = np.random.default_rng(0).integers(0, 256, (200, 300), np.uint8)
        texture = np.asarray(Image.fromarray(noise).filter(ImageFilter.GaussianBlur(1.2)))
        scene = np.stack([texture[:96, max(0, 3 * n - 18) :][:, :128] for n in range(12)])
        for n, frame in enumerate(scene):
            frame[20 + n : 60 + n, 5 * n : 40 + 5 * n] = texture[150:190, 250:290]
        woven = scene[::2].copy()
        woven[:, 1::2] = scene[1::2, 1::2]
        caps = "width=128,height=96,interlace-mode=interleaved,field-order=top-field-first"
        result = self.ours(woven, f"format=GRAY8,{caps}", "fields=all")
        peer = self.ffmpeg(woven, "gray", "128x96", "bwdif=send_field:tff")
        self.assertGreater(psnr(result, scene.ravel()), psnr(peer, scene.ravel()) - 0.5)


class ResizeRecipes(WithFootage):
    def cook(self, name):
        return find_recipe(RESIZE_PAGE, f"{name}.mp4").run(self.folder)

    def test_every_command_on_the_page_has_a_test(self):
        outputs = [f"test_{Path(one.output).stem}_recipe" for one in read_recipes(RESIZE_PAGE)]
        self.assertCountEqual(outputs, [name for name in dir(self) if name.endswith("_recipe")])

    def test_high_recipe(self):
        (self.folder / "subtitles.srt").write_text("1\n00:00:00,000 --> 00:00:09,000\nWORDS\n")
        self.cook("high")
        plain = watch(self.folder / "input.mp4").frames
        sound = "filesrc location={}.mp4 ! qtdemux ! audio/mpeg ! fdsink sync=false"
        original = launch(sound.format("input"), cwd=self.folder)
        for name, height in (("high", 360), ("medium", 270), ("low", 180)):
            self.assertEqual(len(decode(self.folder / f"{name}.mp4", height * 16 // 9, height)), 25)
            self.assertEqual(launch(sound.format(name), cwd=self.folder), original)
            change = np.abs(watch(self.folder / f"{name}.mp4").frames - plain)[-1]
            self.assertGreater(min(change[:3, -8:].max(), change[-4:].max()), 32)
            self.assertLess(change[5:-6].max(), 16)

    def test_vertical_recipe(self):
        middle = decode(self.folder / "speaker.mp4", 640, 360)[0, :, 219:421]
        wanted = Image.fromarray(middle).resize((360, 640))
        self.assertGreater(psnr(decode(self.cook("vertical"), 360, 640)[0], wanted), 30)

    def test_camera_recipe(self):
        self.assertEqual(len(decode(self.cook("camera"), 640, 360)), 30)
        self.assertIn(len(decode(self.folder / "sub-stream.mp4", 320, 180)), (5, 6))

    def test_letterboxed_recipe(self):
        frames = decode(self.cook("letterboxed"), 640, 360)
        self.assertEqual(len(frames), 25)
        for n, frame in enumerate(frames):
            self.assertLess(frame[146:230, 4 * n + 132 : 4 * n + 200].max(), 24)
        self.assertGreater(frames[:, :, 520:].mean(), 80)
