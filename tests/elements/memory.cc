#include <gst/allocators/gstfdmemory.h>

#include "elements/memory_matrix.h"
#include "elements/rig.h"

namespace test {
namespace {

TEST(every_reader_of_every_memory_sees_the_result) { check_every_memory(); }

TEST(an_allocator_that_downstream_asks_for_reaches_upstream) {
  for (const std::string& element : every_element()) {
    Rig rig(element);
    GstAllocator* wanted = gst_fd_allocator_new();
    const GstAllocationParams aligned{.align = 255};
    gst_harness_set_propose_allocator(rig.pad(), wanted, &aligned);
    rig.set_caps(caps_of(Picture("NV12", 8, 8)));
    const cudaops::QueryRef query(gst_query_new_allocation(
        cudaops::CapsRef(gst_pad_get_current_caps(rig.pad()->srcpad)).get(), TRUE));
    EXPECT(gst_pad_peer_query(rig.pad()->srcpad, query.get()));
    GstAllocator* offered = nullptr;
    GstAllocationParams params;
    gst_query_parse_nth_allocation_param(query.get(), 0, &offered, &params);
    EXPECT(ObjectRef<GstAllocator>(offered).get() == wanted && params.align == 255);
    GstBufferPool* pool = nullptr;
    gst_query_parse_nth_allocation_pool(query.get(), 0, &pool, nullptr, nullptr, nullptr);
    EXPECT(pool == nullptr);
  }
}

}  // namespace
}  // namespace test
