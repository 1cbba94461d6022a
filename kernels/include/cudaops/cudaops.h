/* cudaops: masking, compositing and metering, on CUDA or the CPU, in the shape of NVIDIA's NPP.
 *
 * Pixels, samples, results and scratch are in the memory of the context's back end. A CUDA call
 * queues work on the context's stream, in the CUDA context that is current, and returns; a CPU
 * call works on the calling thread and returns when done. No call allocates, and all are safe
 * from many threads. A call that is refused writes nothing.
 *
 * Steps are in bytes. A source step of 0 repeats one row. A destination may be one of the sources,
 * with the same step, but may not otherwise overlap them.
 */
#ifndef CUDAOPS_CUDAOPS_H_
#define CUDAOPS_CUDAOPS_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
/* As in C, any int may be passed, and is checked. */
#define CUDAOPS_ENUM enum : int
#else
#define CUDAOPS_ENUM enum
#endif

typedef uint8_t Cudaops8u;
typedef uint16_t Cudaops16u;
typedef int16_t Cudaops16s;
typedef float Cudaops32f;
typedef double Cudaops64f;

typedef struct {
  int width;
  int height;
} CudaopsSize;

typedef CUDAOPS_ENUM{
    CUDAOPS_BACKEND_CPU = 0,
    CUDAOPS_BACKEND_CUDA = 1,
} CudaopsBackend;

typedef struct {
  CudaopsBackend backend;
  void* stream; /* A CUstream or cudaStream_t; NULL is the default stream. The CPU ignores it. */
} CudaopsContext;

typedef CUDAOPS_ENUM{
    CUDAOPS_SUCCESS = 0, /* An image with no pixels is a success. */
    CUDAOPS_NO_ERROR = CUDAOPS_SUCCESS,
    CUDAOPS_SIZE_ERROR = -6, /* A negative size, or a length of 0. */
    CUDAOPS_NULL_POINTER_ERROR = -8,
    CUDAOPS_STEP_ERROR = -14,           /* A step is shorter than a row. */
    CUDAOPS_NOT_EVEN_STEP_ERROR = -108, /* A step is not a multiple of the sample's size. */
    CUDAOPS_CUDA_KERNEL_EXECUTION_ERROR = -1000, /* Also: no driver, or no current context. */
    CUDAOPS_ALIGNMENT_ERROR = -1002, /* A pointer is not aligned to the sample's size. */
    CUDAOPS_ZC_MODE_NOT_SUPPORTED_ERROR = -1028,
    CUDAOPS_NOT_SUPPORTED_MODE_ERROR = -9999, /* The operator, or a back end not in this build. */
} CudaopsStatus;

/* Porter-Duff operators. With _PREMUL both sources are premultiplied, and otherwise straight.
 * CUDAOPS_OP_ALPHA_PREMUL gives src1, premultiplied. */
typedef CUDAOPS_ENUM{
    CUDAOPS_OP_ALPHA_OVER = 0,        CUDAOPS_OP_ALPHA_IN = 1,
    CUDAOPS_OP_ALPHA_OUT = 2,         CUDAOPS_OP_ALPHA_ATOP = 3,
    CUDAOPS_OP_ALPHA_XOR = 4,         CUDAOPS_OP_ALPHA_PLUS = 5,
    CUDAOPS_OP_ALPHA_OVER_PREMUL = 6, CUDAOPS_OP_ALPHA_IN_PREMUL = 7,
    CUDAOPS_OP_ALPHA_OUT_PREMUL = 8,  CUDAOPS_OP_ALPHA_ATOP_PREMUL = 9,
    CUDAOPS_OP_ALPHA_XOR_PREMUL = 10, CUDAOPS_OP_ALPHA_PLUS_PREMUL = 11,
    CUDAOPS_OP_ALPHA_PREMUL = 12,
} CudaopsAlphaOp;

/* What counts for two neighbours with signs s and t. The sign of 0, -0 and NaN is 0. */
typedef CUDAOPS_ENUM{
    CUDAOPS_ZC_R = 0,   /* 1 if s * t < 0 */
    CUDAOPS_ZC_XOR = 1, /* 1 if just one of them is negative */
    CUDAOPS_ZC_C = 2,   /* |s - t| / 2 */
} CudaopsZCType;

#undef CUDAOPS_ENUM

/* dst = floor(src1 * src2 / max), exactly, where max is 255 or 65535.
 * AC4 leaves the fourth channel of dst as it is. */
CudaopsStatus cudaopsMulScale_8u_C1R(const Cudaops8u* src1, int src1_step, const Cudaops8u* src2,
                                     int src2_step, Cudaops8u* dst, int dst_step, CudaopsSize size,
                                     CudaopsContext context);
CudaopsStatus cudaopsMulScale_8u_C3R(const Cudaops8u* src1, int src1_step, const Cudaops8u* src2,
                                     int src2_step, Cudaops8u* dst, int dst_step, CudaopsSize size,
                                     CudaopsContext context);
CudaopsStatus cudaopsMulScale_8u_C4R(const Cudaops8u* src1, int src1_step, const Cudaops8u* src2,
                                     int src2_step, Cudaops8u* dst, int dst_step, CudaopsSize size,
                                     CudaopsContext context);
CudaopsStatus cudaopsMulScale_8u_AC4R(const Cudaops8u* src1, int src1_step, const Cudaops8u* src2,
                                      int src2_step, Cudaops8u* dst, int dst_step, CudaopsSize size,
                                      CudaopsContext context);
CudaopsStatus cudaopsMulScale_16u_C1R(const Cudaops16u* src1, int src1_step, const Cudaops16u* src2,
                                      int src2_step, Cudaops16u* dst, int dst_step,
                                      CudaopsSize size, CudaopsContext context);
CudaopsStatus cudaopsMulScale_16u_C3R(const Cudaops16u* src1, int src1_step, const Cudaops16u* src2,
                                      int src2_step, Cudaops16u* dst, int dst_step,
                                      CudaopsSize size, CudaopsContext context);
CudaopsStatus cudaopsMulScale_16u_C4R(const Cudaops16u* src1, int src1_step, const Cudaops16u* src2,
                                      int src2_step, Cudaops16u* dst, int dst_step,
                                      CudaopsSize size, CudaopsContext context);
CudaopsStatus cudaopsMulScale_16u_AC4R(const Cudaops16u* src1, int src1_step,
                                       const Cudaops16u* src2, int src2_step, Cudaops16u* dst,
                                       int dst_step, CudaopsSize size, CudaopsContext context);

/* The same, in place. */
CudaopsStatus cudaopsMulScale_8u_C1IR(const Cudaops8u* src, int src_step, Cudaops8u* src_dst,
                                      int src_dst_step, CudaopsSize size, CudaopsContext context);
CudaopsStatus cudaopsMulScale_8u_C3IR(const Cudaops8u* src, int src_step, Cudaops8u* src_dst,
                                      int src_dst_step, CudaopsSize size, CudaopsContext context);
CudaopsStatus cudaopsMulScale_8u_C4IR(const Cudaops8u* src, int src_step, Cudaops8u* src_dst,
                                      int src_dst_step, CudaopsSize size, CudaopsContext context);
CudaopsStatus cudaopsMulScale_8u_AC4IR(const Cudaops8u* src, int src_step, Cudaops8u* src_dst,
                                       int src_dst_step, CudaopsSize size, CudaopsContext context);
CudaopsStatus cudaopsMulScale_16u_C1IR(const Cudaops16u* src, int src_step, Cudaops16u* src_dst,
                                       int src_dst_step, CudaopsSize size, CudaopsContext context);
CudaopsStatus cudaopsMulScale_16u_C3IR(const Cudaops16u* src, int src_step, Cudaops16u* src_dst,
                                       int src_dst_step, CudaopsSize size, CudaopsContext context);
CudaopsStatus cudaopsMulScale_16u_C4IR(const Cudaops16u* src, int src_step, Cudaops16u* src_dst,
                                       int src_dst_step, CudaopsSize size, CudaopsContext context);
CudaopsStatus cudaopsMulScale_16u_AC4IR(const Cudaops16u* src, int src_step, Cudaops16u* src_dst,
                                        int src_dst_step, CudaopsSize size, CudaopsContext context);

/* Composites src1 in front of src2. Alpha is the last channel, and dst is always premultiplied.
 * Results are rounded once: within 0.51 of a code at 8 bits, and 0.55 at 16. */
CudaopsStatus cudaopsAlphaComp_8u_AC4R(const Cudaops8u* src1, int src1_step, const Cudaops8u* src2,
                                       int src2_step, Cudaops8u* dst, int dst_step,
                                       CudaopsSize size, CudaopsAlphaOp op, CudaopsContext context);
CudaopsStatus cudaopsAlphaComp_16u_AC4R(const Cudaops16u* src1, int src1_step,
                                        const Cudaops16u* src2, int src2_step, Cudaops16u* dst,
                                        int dst_step, CudaopsSize size, CudaopsAlphaOp op,
                                        CudaopsContext context);

/* Multiplies colour by alpha, within the same bounds. */
CudaopsStatus cudaopsAlphaPremul_8u_AC4R(const Cudaops8u* src, int src_step, Cudaops8u* dst,
                                         int dst_step, CudaopsSize size, CudaopsContext context);
CudaopsStatus cudaopsAlphaPremul_8u_AC4IR(Cudaops8u* src_dst, int src_dst_step, CudaopsSize size,
                                          CudaopsContext context);
CudaopsStatus cudaopsAlphaPremul_16u_AC4R(const Cudaops16u* src, int src_step, Cudaops16u* dst,
                                          int dst_step, CudaopsSize size, CudaopsContext context);
CudaopsStatus cudaopsAlphaPremul_16u_AC4IR(Cudaops16u* src_dst, int src_dst_step, CudaopsSize size,
                                           CudaopsContext context);

/* The sum of natural logarithms: -inf with a zero sample, NaN with a negative one or a NaN.
 * Denormals count. The error is at most 2e-7 * max(n, sum |ln x|), and for 64f
 * 1e-13 * sum |ln x| + n * 2^-52. One back end and device gives the same bits on every run. */
CudaopsStatus cudaopsSumLn_32f(const Cudaops32f* src, size_t length, Cudaops32f* result,
                               Cudaops8u* scratch, CudaopsContext context);
CudaopsStatus cudaopsSumLn_64f(const Cudaops64f* src, size_t length, Cudaops64f* result,
                               Cudaops8u* scratch, CudaopsContext context);
CudaopsStatus cudaopsSumLn_32f64f(const Cudaops32f* src, size_t length, Cudaops64f* result,
                                  Cudaops8u* scratch, CudaopsContext context);
CudaopsStatus cudaopsSumLn_16s32f(const Cudaops16s* src, size_t length, Cudaops32f* result,
                                  Cudaops8u* scratch, CudaopsContext context);

/* The number of zero crossings: counted exactly, then rounded to a float. */
CudaopsStatus cudaopsZeroCrossing_32f(const Cudaops32f* src, size_t length, Cudaops32f* result,
                                      CudaopsZCType mode, Cudaops8u* scratch,
                                      CudaopsContext context);
CudaopsStatus cudaopsZeroCrossing_16s32f(const Cudaops16s* src, size_t length, Cudaops32f* result,
                                         CudaopsZCType mode, Cudaops8u* scratch,
                                         CudaopsContext context);

/* The scratch that the functions above need, written to host memory. Scratch may have any
 * alignment and contents, and serves one call at a time. */
CudaopsStatus cudaopsSumLnGetBufferSize_32f(size_t length, size_t* bytes, CudaopsContext context);
CudaopsStatus cudaopsSumLnGetBufferSize_64f(size_t length, size_t* bytes, CudaopsContext context);
CudaopsStatus cudaopsSumLnGetBufferSize_32f64f(size_t length, size_t* bytes,
                                               CudaopsContext context);
CudaopsStatus cudaopsSumLnGetBufferSize_16s32f(size_t length, size_t* bytes,
                                               CudaopsContext context);
CudaopsStatus cudaopsZeroCrossingGetBufferSize_32f(size_t length, size_t* bytes,
                                                   CudaopsContext context);
CudaopsStatus cudaopsZeroCrossingGetBufferSize_16s32f(size_t length, size_t* bytes,
                                                      CudaopsContext context);

/* The constant's name, or "unknown". The string is static. */
const char* cudaopsAlphaOpString(CudaopsAlphaOp op);
const char* cudaopsStatusString(CudaopsStatus status);

#ifdef __cplusplus
}
#endif

#endif
