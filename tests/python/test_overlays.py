"""What GStreamer's overlay elements attach comes out as they would have drawn it themselves."""

import gi
import numpy as np

from support import Gst, InFolder

gi.require_version("GstVideo", "1.0")
from gi.repository import GstVideo

WIDTH, HEIGHT = 640, 360
VIDEO = (
    "videotestsrc num-buffers=4 pattern=solid-color foreground-color=0xff507890 "
    f"! video/x-raw,format={{}},width={WIDTH},height={HEIGHT},framerate=2/1,colorimetry={{}}"
)
SCRIPT_HEAD = (
    b"[Script Info]\nScriptType: v4.00+\nPlayResX: 640\nPlayResY: 360\n[V4+ Styles]\n"
    b"Format: Name, Fontname, Fontsize, PrimaryColour, Alignment\n"
    b"Style: Default,Sans,60,&H0000FFFF,2\n[Events]\n"
    b"Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
)


def send(source, data, seconds=2):
    buffer = Gst.Buffer.new_wrapped(data)
    buffer.pts, buffer.duration = 0, seconds * Gst.SECOND
    source.emit("push-buffer", buffer)


def box(_element, _sample):
    pixels = Gst.Buffer.new_wrapped(bytes([20, 40, 200, 160]) * (60 * 30))
    GstVideo.buffer_add_video_meta(pixels, 0, GstVideo.VideoFormat.BGRA, 60, 30)
    rectangle = GstVideo.VideoOverlayRectangle.new_raw(pixels, -10, 50, 60, 30, 0)
    return GstVideo.VideoOverlayComposition.new(rectangle)


class Overlays(InFolder):
    def last_frame(self, overlays, when, prepare, video):
        """The frame, and whether it reached cudaalphacomp with a meta."""
        pipeline = Gst.parse_launch(
            f"{video} ! {overlays[0]} ! cudaalphacomp name=mix draw-overlays={when} "
            f"! appsink name=out sync=false {' '.join(overlays[1:])}"
        )
        metas = []

        def look(_pad, info):
            metas.append(
                info.get_buffer().get_meta(GstVideo.video_overlay_composition_meta_api_get_type())
            )
            return Gst.PadProbeReturn.OK

        pipeline.get_by_name("mix").get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, look)
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        prepare(pipeline)
        pipeline.set_state(Gst.State.PLAYING)
        samples = [
            pipeline.get_by_name("out").emit("try-pull-sample", 60 * Gst.SECOND) for _ in range(3)
        ]
        buffer = samples[-1].get_buffer()
        data = np.frombuffer(buffer.extract_dup(0, buffer.get_size()), np.uint8)
        return data.astype(int), metas[2] is not None

    def check(self, *overlays, prepare=lambda _: None, video=None):
        video = video or VIDEO.format("RGB", "sRGB")
        bare, _ = self.last_frame(["identity"], "never", lambda _: None, video)
        theirs, was_attached = self.last_frame(overlays, "never", prepare, video)
        self.assertFalse(was_attached)
        ours, was_attached = self.last_frame(overlays, "always", prepare, video)
        self.assertTrue(was_attached)
        self.assertGreater((np.abs(theirs - bare) > 20).sum(), 200)
        self.assertLessEqual(np.abs(ours - theirs).max(), 2)

    def test_pango_elements_alone_and_in_a_row(self):
        self.check("textoverlay text=Hello")
        self.check("timeoverlay")
        self.check(
            "clockoverlay time-format=Noon color=0x80ffff00 ! textoverlay text=Two "
            "! timeoverlay halignment=right"
        )

    def test_qroverlay(self):
        self.check("qroverlay data=hello")

    def test_overlaycomposition(self):
        self.check(
            "overlaycomposition name=boxes",
            prepare=lambda pipeline: pipeline.get_by_name("boxes").connect("draw", box),
        )

    def test_assrender(self):
        def prepare(pipeline):
            source = pipeline.get_by_name("words")
            source.props.caps = Gst.Caps.from_string(
                f"application/x-ass,codec_data=(buffer){SCRIPT_HEAD.hex()}"
            )
            send(source, b"0,0,Default,,0,0,0,,Subtitle")
            source.emit("end-of-stream")

        self.check(
            "assrender name=ass wait-text=true",
            "appsrc name=words format=time ! ass.text_sink",
            prepare=prepare,
        )
