// For LeakSanitizer. GLib makes its first table of quarks as it is loaded, and abandons it on
// purpose when it grows, so what libraries allocate before the program starts is no leak.
#include <sanitizer/lsan_interface.h>

namespace {

[[gnu::used, gnu::section(".preinit_array")]] void (*const before_libraries)() = __lsan_disable;
[[gnu::constructor]] void after_libraries() { __lsan_enable(); }

}  // namespace
