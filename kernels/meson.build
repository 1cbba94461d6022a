public_include = include_directories('include')
kernels_include = include_directories('.')

highway_dep = declare_dependency(
  dependencies: dependency('libhwy', version: '>= 1.0.3', include_type: 'system'),
  # The formulas keep vectors in structs, which sizeless vectors cannot be. Arm uses NEON instead.
  # Highway 1.0.3 narrows to bytes wrongly on AVX3_DL, which -march=native may choose.
  # SSSE3 and SSE4 would be 42% of the code, for processors without AVX2.
  compile_args: ['-DHWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV'
                 + '|HWY_AVX3_DL|HWY_SSSE3|HWY_SSE4)']
    # NEON needs no dispatch, whose attributes GCC would not give to those structs' constructors.
    + (host_machine.cpu_family() == 'aarch64'
       ? ['-DHWY_COMPILE_ONLY_STATIC', '-DTOOLCHAIN_MISS_SYS_AUXV_H'] : []))

# What sets up a job, and chooses and starts its kernel.
launcher_sources = files(
  'core/chroma_key.cc',
  'core/coding.cc',
  'core/colour.cc',
  'core/format.cc',
  'core/redact_args.cc',
  'core/multiply_args.cc',
)
kernel_sources = files(
  'cpu/backend.cc',
  'cpu/blit.cc',
  'cpu/composite.cc',
  'cpu/composite_packed.cc',
  'cpu/convert.cc',
  'cpu/redact.cc',
  'cpu/deinterlace.cc',
  'cpu/meter.cc',
  'cpu/multiply.cc',
  'cpu/multiply_samples.cc',
  'cpu/resolve.cc',
  'cpu/scaler.cc',
  'cpu/coverage.cc',
  'cpu/statistics.cc',
  'cpu/rotate.cc',
)
launcher_deps = [highway_dep, dependency('threads')]

if with_cuda
  subdir('cuda')
else
  launcher_sources += files('cuda/absent.cc')
endif

# A multiply-add is fused only where the formulas say so, on the CPU as on the GPU.
kernel_args = ['-ffp-contract=off']
if cxx.get_id() == 'gcc'
  # By default a struct of wide vectors is too large for GCC to keep in registers.
  kernel_args += '--param=sra-max-scalarization-size-Ospeed=4096'
  if get_option('b_sanitize').contains('address')
    # GCC 12 aligns the frames that it moves off the stack too loosely for AVX-512, and crashes.
    kernel_args += '--param=asan-use-after-return=0'
  endif
endif

kernels_lib = static_library('kernels', kernel_sources,
  cpp_args: kernel_args,
  # Highway includes each of its files again for each target.
  override_options: ['unity=off'],
  include_directories: kernels_include,
  dependencies: highway_dep,
  gnu_symbol_visibility: 'inlineshidden',
  pic: true)
launchers_lib = static_library('launchers', launcher_sources,
  cpp_args: kernel_args,
  link_whole: kernels_lib,
  include_directories: kernels_include,
  dependencies: launcher_deps,
  gnu_symbol_visibility: 'inlineshidden',
  pic: true)
kernels_dep = declare_dependency(link_with: launchers_lib, include_directories: kernels_include)

exports = meson.current_source_dir() / 'api/exports.map'
cudaops_lib = shared_library('cudaops', 'api/cudaops.cc', 'api/names.cc',
  include_directories: public_include,
  dependencies: kernels_dep,
  link_args: '-Wl,--version-script=' + exports,
  link_depends: exports,
  version: meson.project_version(),
  soversion: 0,
  install: true)
install_headers('include/cudaops/cudaops.h', subdir: 'cudaops')

cudaops_dep = declare_dependency(link_with: cudaops_lib, include_directories: public_include)
meson.override_dependency('cudaops', cudaops_dep)
import('pkgconfig').generate(
  name: 'cudaops',
  description: 'Masking, compositing and metering kernels for CUDA and SIMD CPUs',
  libraries: ['-L${libdir}', '-lcudaops'])
