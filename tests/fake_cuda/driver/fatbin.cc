#include "fake_cuda/driver/fatbin.h"

#include <lz4.h>
#include <zstd.h>

#include <cstdint>
#include <cstring>
#include <sstream>

namespace fake_cuda {
namespace {

struct FileHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t bytes;
};

/// One for each piece of code.
struct PartHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t padded_bytes;
  std::uint32_t packed_bytes;
  std::uint32_t unread[9];
  std::uint64_t unpacked_bytes;
};

template <typename Header>
Header header_at(const char* place) {
  Header header;
  std::memcpy(&header, place, sizeof header);
  return header;
}

std::string ptx_in(const char* fatbin) {
  constexpr std::uint32_t kMagic = 0xBA55ED50;
  constexpr std::uint16_t kPtx = 1;
  const auto file = header_at<FileHeader>(fatbin);
  if (file.magic != kMagic) return "";
  const char* end = fatbin + file.header_bytes + file.bytes;
  for (const char* place = fatbin + file.header_bytes; place < end;) {
    const auto part = header_at<PartHeader>(place);
    const char* code = place + part.header_bytes;
    place = code + part.padded_bytes;
    if (part.kind != kPtx) continue;
    std::string ptx(part.unpacked_bytes, '\0');
    // Older toolkits use LZ4.
    if (ZSTD_isError(ZSTD_decompress(ptx.data(), ptx.size(), code, part.packed_bytes)) != 0) {
      LZ4_decompress_safe(code, ptx.data(), static_cast<int>(part.packed_bytes),
                          static_cast<int>(ptx.size()));
    }
    return ptx;
  }
  return "";
}

/// Of a list such as ".param .align 8 .b8 first[72], .param .u64 second".
std::size_t bytes_of(const std::string& parameters) {
  std::size_t total = 0;
  std::istringstream list(parameters);
  for (std::string parameter; std::getline(list, parameter, ',');) {
    const auto number_after = [&](std::size_t place) {
      return std::stoul(parameter.substr(place));
    };
    const std::size_t count = parameter.find('[');
    const bool is_struct = count != std::string::npos;
    const std::size_t bytes = is_struct ? number_after(count + 1)
                                        : number_after(parameter.find_first_of("0123456789")) / 8;
    const std::size_t alignment = is_struct ? number_after(parameter.find(".align") + 6) : bytes;
    total = (total + alignment - 1) / alignment * alignment + bytes;
  }
  return total;
}

}  // namespace

std::map<std::string, std::size_t> kernels_in(const void* fatbin) {
  const std::string ptx = ptx_in(static_cast<const char*>(fatbin));
  const std::string keyword = ".entry ";
  std::map<std::string, std::size_t> kernels;
  for (std::size_t place = 0; (place = ptx.find(keyword, place)) != std::string::npos;) {
    place += keyword.size();
    const std::size_t open = ptx.find('(', place);
    kernels[ptx.substr(place, open - place)] =
        bytes_of(ptx.substr(open + 1, ptx.find(')', open) - open - 1));
  }
  return kernels;
}

}  // namespace fake_cuda
