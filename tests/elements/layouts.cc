// What a plain file gets of each element, whatever layouts upstream and the reader know.
#include "elements/pipeline.h"
#include "support/noise.h"

namespace test {
namespace {

using Bytes = std::vector<std::uint8_t>;

GstVideoInfo info_of(const Picture& picture) {
  GstVideoInfo info;
  gst_video_info_from_caps(&info,
                           cudaops::CapsRef(gst_caps_from_string(caps_of(picture).c_str())).get());
  return info;
}

/// In the layout of its caps, with zeros between the samples. That may lack a row of chroma.
Bytes as_in_a_file(const Picture& picture) {
  const GstVideoInfo info = info_of(picture);
  Bytes bytes(info.size);
  for (int c = 0; c < picture.components(); ++c) {
    const guint p = info.finfo->plane[c];
    for (int i = 0; i < picture.width() * picture.height(); ++i) {
      const std::size_t from = picture.address(c, i % picture.width(), i / picture.width());
      const auto [row, byte] =
          std::div(static_cast<int>(from - picture.info().offset[p]), picture.info().stride[p]);
      const std::size_t to = info.offset[p] + std::size_t{1} * row * info.stride[p] + byte;
      if (to < bytes.size())
        std::copy_n(&picture.bytes()[from], picture.sample_bytes(), &bytes[to]);
    }
  }
  return bytes;
}

Bytes bytes_of(GstBuffer* buffer) {
  Bytes bytes(gst_buffer_get_size(buffer));
  gst_buffer_extract(buffer, 0, bytes.data(), bytes.size());
  return bytes;
}

/// Noise in padded rows. A row of chroma that some layouts lack repeats the last of its field.
Picture padded_noise(Random& random, const char* format, int width, int height, bool interlaced) {
  Picture picture(format, width, height, interlaced ? "interlace-mode=interleaved" : "", 8, 16);
  fill_with_noise(picture, random);
  const bool may_lack_row = interlaced && picture.info().finfo->h_sub[1] != 0 && height % 4 == 2;
  for (int x = 0; may_lack_row && x < width; ++x) {
    for (const int c : {1, 2}) {
      std::copy_n(&picture.bytes()[picture.address(c, x, height - 3)], picture.sample_bytes(),
                  &picture.bytes()[picture.address(c, x, height - 1)]);
    }
  }
  // The half-used end of a row of UYVY is copied as it is.
  return to_picture(to_buffer(picture).get(), picture);
}

bool offers_video_meta(Rig& rig) {
  GstPad* source = rig.pad()->srcpad;
  const cudaops::QueryRef query(
      gst_query_new_allocation(cudaops::CapsRef(gst_pad_get_current_caps(source)).get(), TRUE));
  return gst_pad_peer_query(source, query.get()) &&
         gst_query_find_allocation_meta(query.get(), GST_VIDEO_META_API_TYPE, nullptr);
}

struct Neighbours {
  bool upstream_pads;  ///< If it is told that it may.
  bool upstream_keeps_frames;
  bool reader_takes_meta;
};

void set_up(Rig& rig, const std::string& element, const Picture& picture) {
  if (element == "cudaalphacomp")
    rig.still("layer_0", Picture("RGBA", 5, 40).fill({200, 30, 90, 128}), "xpos=3");
  // As after a decoder whose stream has no colour tags.
  const char* tag = element == "cudatonemap" && picture.is_yuv() ? ",colorimetry=bt601" : "";
  gst_harness_set_sink_caps_str(rig.pad(), (caps_of(picture) + tag).c_str());
  rig.set_caps(caps_of(picture));
}

void check_file(const std::string& element, const Picture& picture, const Bytes& wanted,
                const Neighbours& neighbours) {
  const Note note(text("upstream pads ", neighbours.upstream_pads, ", keeps its frames ",
                       neighbours.upstream_keeps_frames, "; the reader takes the meta ",
                       neighbours.reader_takes_meta));
  Rig rig(element);
  if (neighbours.reader_takes_meta)
    gst_harness_add_propose_allocation_meta(rig.pad(), GST_VIDEO_META_API_TYPE, nullptr);
  set_up(rig, element, picture);
  const bool pads = neighbours.upstream_pads && offers_video_meta(rig);
  const Bytes plain = as_in_a_file(picture);
  for (int n = 0; n < 2; ++n) {
    BufferRef input = timed(
        pads ? to_buffer(picture) : BufferRef(gst_buffer_new_memdup(plain.data(), plain.size())),
        0);
    const BufferRef kept = neighbours.upstream_keeps_frames ? cudaops::share(input.get()) : nullptr;
    EXPECT(rig.push(std::move(input)) == GST_FLOW_OK, rig.messages().errors);
    const BufferRef output = rig.pull();
    const bool is_padded = gst_buffer_get_size(output.get()) == picture.bytes().size();
    EXPECT_EQ(is_padded && neighbours.reader_takes_meta
                  ? as_in_a_file(to_picture(output.get(), picture))
                  : bytes_of(output.get()),
              wanted);
    // The pool hands this frame out again.
    if (output->pool != nullptr) gst_buffer_memset(output.get(), 0, 0xEE, SIZE_MAX);
  }
}

TEST(a_file_gets_the_frame_and_no_other_byte) {
  std::vector<std::string> elements = every_element();
  elements.emplace_back("cudatonemap");
  Random random(0);
  for (const char* format : {"I420", "NV12", "P010_10LE", "Y42B", "UYVY", "Y41B", "RGB"}) {
    for (const auto& [width, height] : {std::pair{16, 8}, {18, 6}, {17, 5}}) {
      for (const bool interlaced : {false, true}) {
        const Picture picture = padded_noise(random, format, width, height, interlaced);
        for (const std::string& element : elements) {
          const Note note(element + " on " + picture.caps());
          Rig roomy(element + " backend=cpu");
          set_up(roomy, element, picture);
          const Bytes wanted = as_in_a_file(roomy.run(picture));
          for (int bits = 0; bits < 8; ++bits)
            check_file(element, picture, wanted, {(bits & 1) != 0, (bits & 2) != 0, bits >= 4});
        }
      }
    }
  }
}

BufferRef progressive_frame(const char* format, Where where) {
  const Picture shape(format, 70, 10);
  if (where == Where::kCuda) return to_buffer(shape, where);
  BufferRef frame(gst_buffer_new_allocate(nullptr, info_of(shape).size, nullptr));
  gst_buffer_add_video_meta(frame.get(), GST_VIDEO_FRAME_FLAG_NONE,
                            GST_VIDEO_INFO_FORMAT(&shape.info()), shape.width(), shape.height());
  return frame;
}

TEST(memory_that_lacks_a_row_of_chroma_gives_the_same_bytes) {
  Random random(0);
  for (const char* format : {"NV12", "I420", "P010_10LE"}) {
    const Picture picture = padded_noise(random, format, 70, 10, true);
    // Only this copies just the rows that both have.
    const auto copy = [&](GstBuffer* to, GstBuffer* from) {
      const GstVideoInfo info = info_of(picture);
      GstVideoFrame written;
      GstVideoFrame read;
      EXPECT(gst_video_frame_map(&written, &info, to, GST_MAP_WRITE) &&
             gst_video_frame_map(&read, &info, from, GST_MAP_READ));
      gst_video_frame_copy(&written, &read);
      gst_video_frame_unmap(&written);
      gst_video_frame_unmap(&read);
    };
    const Where where = on_cuda() ? Where::kCuda : Where::kSystem;
    for (const std::string& element : every_element()) {
      for (const bool is_shared : {false, true}) {
        const Note note(text(element, " on ", picture.caps(), is_shared ? ", shared" : ""));
        const BufferRef wanted = to_buffer(Rig(element + " backend=cpu").run(picture));
        Rig rig(element);
        rig.set_caps(caps_of(picture, where));
        BufferRef input = timed(progressive_frame(format, where), 0);
        copy(input.get(), to_buffer(picture).get());
        const BufferRef kept = is_shared ? cudaops::share(input.get()) : nullptr;
        EXPECT(rig.push(std::move(input)) == GST_FLOW_OK, rig.messages().errors);
        const BufferRef result(gst_buffer_copy_deep(wanted.get()));
        copy(result.get(), rig.pull().get());
        EXPECT_EQ(bytes_of(result.get()), bytes_of(wanted.get()));
      }
    }
  }
}

TEST(frames_that_wait_for_detections_leave_a_small_pool_its_buffers) {
  const Picture picture("GRAY8", 4, 4);
  const cudaops::ObjectRef<GstBufferPool> pool(gst_buffer_pool_new());
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, nullptr, 16, 2, 2);
  EXPECT(gst_buffer_pool_set_config(pool.get(), config) &&
         gst_buffer_pool_set_active(pool.get(), TRUE));
  Rig rig("cudaredact require-source=false");
  rig.set_caps(caps_of(picture));
  for (int n = 0; n < 20; ++n) {
    GstBuffer* frame = nullptr;
    GstBufferPoolAcquireParams at_once{.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT};
    EXPECT_EQ(gst_buffer_pool_acquire_buffer(pool.get(), &frame, &at_once), GST_FLOW_OK);
    gst_buffer_memset(frame, 0, n, 16);
    GST_BUFFER_PTS(frame) = n * 40 * GST_MSECOND;
    EXPECT_EQ(rig.push(BufferRef(frame)), GST_FLOW_OK);
  }
  rig.end();
  for (int n = 0; n < 20; ++n) EXPECT_EQ(bytes_of(rig.pull().get()), Bytes(16, n));
  gst_buffer_pool_set_active(pool.get(), FALSE);
}

TEST(a_new_frame_keeps_no_buffer_of_upstream) {
  for (const auto& [element, pad] : {std::pair{"cudatonemap exposure=1", "sink"},
                                     {"cudamulscale gain=2", "sink"},
                                     {"cudaredact", "detections"}}) {
    const Picture picture("RGB", 2, 2);
    Rig rig(element);
    rig.set_caps(caps_of(picture), pad);
    const BufferRef parent = to_buffer(picture);
    BufferRef shallow = timed(BufferRef(gst_buffer_copy(parent.get())), 0);
    gst_buffer_add_parent_buffer_meta(shallow.get(), parent.get());
    EXPECT(rig.push(std::move(shallow), pad) == GST_FLOW_OK, rig.messages().errors);
    EXPECT(gst_buffer_is_writable(parent.get()), element);
  }
}

}  // namespace
}  // namespace test
