/* A program outside the project, which knows only the installed header and library. */
#include <cudaops/cudaops.h>
#include <stdio.h>

int main(void) {
  const Cudaops8u mask = 128;
  Cudaops8u pixel = 200;
  const CudaopsStatus status = cudaopsMulScale_8u_C1IR(&mask, 1, &pixel, 1, (CudaopsSize){1, 1},
                                                       (CudaopsContext){CUDAOPS_BACKEND_CPU, NULL});
  printf("%s: 200 * 128 / 255 = %d\n", cudaopsStatusString(status), pixel);
  return status == CUDAOPS_SUCCESS && pixel == 100 ? 0 : 1;
}
