// Every kind of memory, writable or shared, on each back end, for every kind of reader.
#pragma once

#include <cstddef>

namespace test {

/// The reader must see the frame blacked out, and the other holder of a shared one must not. On the
/// stand-in driver, whose kernels do nothing, the CUDA back end's frames are checked for their
/// memory and for work that the reader has not waited for: `pending` counts that.
void check_every_memory(std::size_t (*pending)() = nullptr);

}  // namespace test
