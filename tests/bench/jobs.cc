#include "bench/jobs.h"

namespace bench {
namespace {

using cudaops::Backend;
using cudaops::Image;

Image image_in(Arena& arena, const cudaops::Format& format, int width, int height) {
  Image image{{}, width, height, format};
  image.coding = make_coding(format, {.full_range = format.model != cudaops::Model::kYuv});
  for (int p = 0; p < cudaops::kComponents; ++p) {
    const cudaops::Rect bytes = image.plane_area(p, image.bounds());
    image.planes[p] = {arena.take(static_cast<std::size_t>(bytes.right) * bytes.bottom),
                       bytes.right};
  }
  return image;
}

Image image_in(Arena& arena, const char* format, const Size& size) {
  return image_in(arena, *cudaops::find_format(format), size.width, size.height);
}

template <typename Entry, typename Args>
void run(const Workbench& bench, Entry Backend::*entry, const Args& args) {
  const cudaops::Status status = (bench.backend->*entry)(args, bench.context);
  if (!status.ok()) give_up(std::string(status.call) + " failed: " + status.cause);
}

cudaops::Target canvas_of(const Workbench& bench, const char* format, const Size& size) {
  return {image_in(*bench.inputs, format, size), image_in(*bench.outputs, format, size).planes};
}

void composite(const Workbench& bench, const char* format, const Size& size,
               const std::vector<cudaops::Layer>& layers) {
  const cudaops::Target canvas = canvas_of(bench, format, size);
  const bool straight = canvas.src.format.has_alpha;
  run(bench, &Backend::composite, cudaops::CompositeArgs{canvas, {straight, straight}, layers});
}

auto layers_on(const char* frame, const char* format, int count = 1,
               cudaops::Operator op = cudaops::operators::kOver) {
  return [=](const Workbench& bench, const Size& size) {
    std::vector<cudaops::Layer> layers(count, {.area = {0, 0, size.width, size.height}, .op = op});
    for (cudaops::Layer& layer : layers) layer.image = image_in(*bench.inputs, format, size);
    composite(bench, frame, size, layers);
  };
}

auto mask_on(const char* frame, const char* format) {
  return [=](const Workbench& bench, const Size& size) {
    const cudaops::Layer mask{.area = {0, 0, size.width, size.height},
                              .image = image_in(*bench.inputs, format, size)};
    run(bench, &Backend::multiply, make_multiply(canvas_of(bench, frame, size), &mask, {}));
  };
}

}  // namespace

const std::vector<Job>& jobs() {
  using cudaops::Blend;
  using cudaops::operators::blend;
  static const std::vector<Job> all{
      {"RGBA over RGBA", 12, layers_on("RGBA", "RGBA")},
      {"3 RGBA over RGBA", 20, layers_on("RGBA", "RGBA", 3)},
      {"RGBA over NV12", 7, layers_on("NV12", "RGBA")},
      {"RGBA over I420", 7, layers_on("I420", "RGBA")},
      {"RGBA over P010", 10, layers_on("P010_10LE", "RGBA")},
      {"NV12 over NV12", 4.5, layers_on("NV12", "NV12")},
      {"Grey mask on NV12", 4, mask_on("NV12", "GRAY8")},
      {"Grey mask on RGBA", 9, mask_on("RGBA", "GRAY8")},
      {"RGB mask on NV12", 6, mask_on("NV12", "RGB")},
      {"Blend: RGBA soft-light on RGBA", 12,
       layers_on("RGBA", "RGBA", 1, blend(Blend::kSoftLight))},
      {"General path: A420 over YUY2", 6.5, layers_on("YUY2", "A420")},
      {"General path: ARGB64 over RGB", 14, layers_on("RGB", "ARGB64")},
  };
  return all;
}

}  // namespace bench
