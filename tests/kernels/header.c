/* The installed header stands alone, and is C. */
#include <cudaops/cudaops.h>

_Static_assert(sizeof(CudaopsStatus) == sizeof(int), "C and C++ must agree on the enums");
