// What kernels a fatbin holds, by the PTX inside it.
#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace fake_cuda {

/// The bytes of each kernel's arguments, by its name. Empty if that is no fatbin with PTX.
std::map<std::string, std::size_t> kernels_in(const void* fatbin);

}  // namespace fake_cuda
