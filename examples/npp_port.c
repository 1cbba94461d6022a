/* A program written for NPP, ported. Above each call is the one that it replaces.
 *
 * With ON_GPU it works in CUDA managed memory, and exits with 77 on a machine that has no GPU.
 * Without, the same calls run on the CPU.
 */
#include <cudaops/cudaops.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef ON_GPU
#include <cuda_runtime_api.h>

static const CudaopsContext context = {CUDAOPS_BACKEND_CUDA, NULL};

static void check_cuda(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(error));
  exit(error == cudaErrorInsufficientDriver || error == cudaErrorNoDevice ? 77 : 1);
}

/* This also makes the runtime's context current, as the calls below need. */
static void* allocate(size_t bytes) {
  void* memory = NULL;
  check_cuda(cudaMallocManaged(&memory, bytes, cudaMemAttachGlobal));
  return memory;
}
static void release(void* memory) { check_cuda(cudaFree(memory)); }
static void wait_for_results(void) { check_cuda(cudaStreamSynchronize(context.stream)); }
#else
static const CudaopsContext context = {CUDAOPS_BACKEND_CPU, NULL};

static void* allocate(size_t bytes) {
  void* memory = malloc(bytes);
  if (memory != NULL) return memory;
  perror("malloc");
  exit(1);
}
static void release(void* memory) { free(memory); }
static void wait_for_results(void) {}
#endif

static void check(CudaopsStatus status) {
  if (status == CUDAOPS_SUCCESS) return;
  fprintf(stderr, "%s\n", cudaopsStatusString(status));
  exit(1);
}

enum { kWidth = 640, kHeight = 360, kStep = 4 * kWidth, kBytes = kStep * kHeight };

static Cudaops8u* plain_image(Cudaops8u red, Cudaops8u green, Cudaops8u blue, Cudaops8u alpha) {
  const Cudaops8u pixel[] = {red, green, blue, alpha};
  Cudaops8u* image = allocate(kBytes);
  for (int i = 0; i < kBytes; i += 4) memcpy(image + i, pixel, 4);
  return image;
}

static void print_last_pixel(const char* name, const Cudaops8u* image) {
  const Cudaops8u* pixel = image + kBytes - 4;
  printf("%s: %d %d %d %d\n", name, pixel[0], pixel[1], pixel[2], pixel[3]);
}

static void mask_and_composite(void) {
  const CudaopsSize size = {kWidth, kHeight}; /* NppiSize */
  Cudaops8u* frame = plain_image(220, 90, 30, 255);
  Cudaops8u* mask = plain_image(51, 204, 130, 0);
  Cudaops8u* logo = plain_image(255, 255, 255, 64);
  Cudaops8u* result = allocate(kBytes);

  /* nppiMulScale_8u_AC4IR_Ctx(mask, kStep, frame, kStep, size, npp_context) */
  check(cudaopsMulScale_8u_AC4IR(mask, kStep, frame, kStep, size, context));
  /* nppiAlphaComp_8u_AC4R_Ctx(logo, ..., size, NPPI_OP_ALPHA_OVER, npp_context) */
  check(cudaopsAlphaComp_8u_AC4R(logo, kStep, frame, kStep, result, kStep, size,
                                 CUDAOPS_OP_ALPHA_OVER, context));
  wait_for_results();
  print_last_pixel("masked", frame);
  print_last_pixel("composited", result);

  release(result);
  release(logo);
  release(mask);
  release(frame);
}

/* One second at 48 kHz of a 1 kHz square wave, between 8 and -2; and its magnitudes. */
static void measure(void) {
  const size_t length = 48000;
  Cudaops32f* wave = allocate(length * sizeof *wave);
  Cudaops32f* magnitudes = allocate(length * sizeof *magnitudes);
  for (size_t i = 0; i < length; ++i) {
    wave[i] = i % 48 < 24 ? 8 : -2;
    magnitudes[i] = fabsf(wave[i]);
  }

  size_t sum_bytes = 0;
  size_t count_bytes = 0;
  /* nppsSumLnGetBufferSize_32f_Ctx(length, &sum_bytes, npp_context) */
  check(cudaopsSumLnGetBufferSize_32f(length, &sum_bytes, context));
  /* nppsZeroCrossingGetBufferSize_32f_Ctx(length, &count_bytes, npp_context) */
  check(cudaopsZeroCrossingGetBufferSize_32f(length, &count_bytes, context));
  /* Calls on one stream run in turn, so they can share their scratch. */
  Cudaops8u* scratch = allocate(sum_bytes > count_bytes ? sum_bytes : count_bytes);
  Cudaops32f* results = allocate(2 * sizeof *results);

  /* nppsSumLn_32f_Ctx(magnitudes, length, &results[0], scratch, npp_context) */
  check(cudaopsSumLn_32f(magnitudes, length, &results[0], scratch, context));
  /* nppsZeroCrossing_32f_Ctx(wave, length, &results[1], nppZCR, scratch, npp_context) */
  check(cudaopsZeroCrossing_32f(wave, length, &results[1], CUDAOPS_ZC_R, scratch, context));
  wait_for_results();
  printf("geometric mean: %.4f\n", exp(results[0] / (double)length));
  printf("crossings: %.0f\n", results[1]);

  release(results);
  release(scratch);
  release(magnitudes);
  release(wave);
}

int main(void) {
  mask_and_composite();
  measure();
  return 0;
}
