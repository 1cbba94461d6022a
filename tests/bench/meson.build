bench_sources = files('cpu_kernels.cc', 'ffmpeg.cc', 'compositions.cc', 'graphics.cc', 'hdr.cc', 'jobs.cc',
  'pipelines.cc', 'privacy.cc', 'resize.cc', 'rows.cc', 'scenes.cc', 'stats.cc')
bench_deps = [gst_deps, gst_app_deps, cudaops_dep, kernels_dep, cxx.find_library('yuv'),
  dependency('pixman-1', include_type: 'system'), dependency('benchmark', include_type: 'system')]

# Its pkg-config file comes only with all of OpenCV.
opencv_headers = declare_dependency(compile_args: ['-isystem', '/usr/include/opencv4'])
if cxx.has_header('opencv2/imgproc.hpp', dependencies: opencv_headers)
  bench_deps += [opencv_headers, declare_dependency(compile_args: '-DCUDAOPS_BENCH_OPENCV'),
    cxx.find_library('opencv_core'), cxx.find_library('opencv_imgproc')]
endif

if with_cuda
  bench_sources += files('annotate.cc', 'gpu_kernels.cc', 'gpu_pipelines.cc')
  bench_sources += custom_target(input: 'streaming.cu', output: 'streaming.o',
    depfile: 'streaming.d',
    command: [nvcc, '-c', '-O2', '-Xcompiler=-fPIC', nvcc_language, nvcc_targets,
      '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'])
  bench_deps += [cuda_runtime_deps, gst_cuda_dep]

  npp_prefix = get_option('npp_prefix')
  npp_headers = declare_dependency(
    compile_args: npp_prefix == '' ? [] : ['-isystem', npp_prefix / 'include'])
  if cxx.has_header('npp.h', dependencies: [npp_headers, cuda_headers_dep])
    bench_deps += [npp_headers, declare_dependency(compile_args: '-DCUDAOPS_BENCH_NPP')]
    foreach name : ['nppc', 'nppial', 'npps']
      bench_deps += cxx.find_library(name,
        dirs: npp_prefix == '' ? cuda_library_dirs : [npp_prefix / 'lib'])
    endforeach
  endif
endif

executable('bench', bench_sources,
  include_directories: [include_directories('..'), gst_include],
  dependencies: bench_deps)
