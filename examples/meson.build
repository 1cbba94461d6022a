if get_option('examples').disabled()
  subdir_done()
endif

examples_dir = meson.current_build_dir()
math_dep = cxx.find_library('m')
examples = [
  executable('auto_exposure', 'auto_exposure.cc', dependencies: gst_deps),
  executable('npp_port', 'npp_port.c', dependencies: [cudaops_dep, math_dep]),
]

if with_cuda
  cudart_dep = cxx.find_library('cudart_static',
    dirs: [cuda_include_dir / '../lib', cuda_include_dir / '../lib64'])
  examples += [
    executable('npp_port_cuda', 'npp_port.c', c_args: '-DON_GPU', link_language: 'cpp',
      dependencies: [cudaops_dep, math_dep, cuda_headers_dep, cudart_dep]),
    executable('shared_context', 'shared_context.cc', dependencies: [gst_deps, gst_cuda_dep]),
  ]
endif
