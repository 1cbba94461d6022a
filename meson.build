project('gst-cudaops', 'c', 'cpp',
  version: '0.3.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'c_std=c11', 'buildtype=release', 'warning_level=2',
    'unity_size=100'])

cxx = meson.get_compiler('cpp')
# Designated initializers leave the other fields at their defaults on purpose.
add_project_arguments('-Wno-missing-field-initializers', language: 'cpp')
if cxx.get_id() == 'gcc' and cxx.version().version_compare('< 13')
  # It sees overlapping copies inside std::string's operator+ (GCC bug 105329).
  add_project_arguments('-Wno-restrict', language: 'cpp')
endif

gst_version = '>= 1.22'
gst_deps = []
foreach name : ['gstreamer', 'gstreamer-base', 'gstreamer-video', 'gstreamer-audio',
    'gstreamer-allocators']
  gst_deps += dependency(name + '-1.0', version: gst_version, include_type: 'system')
endforeach

# From GStreamer 1.24, in gst-plugins-bad.
analytics_dep = dependency('gstreamer-analytics-1.0', include_type: 'system', required: false)
if analytics_dep.found()
  analytics_dep = declare_dependency(dependencies: analytics_dep,
    compile_args: ['-DCUDAOPS_ANALYTICS', '-DGST_USE_UNSTABLE_API'])
endif

pango_dep = dependency('pangocairo', include_type: 'system', required: get_option('annotate'))

cuda_option = get_option('cuda')
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: cuda_option)
gst_cuda_dep = dependency('gstreamer-cuda-1.0', version: gst_version, include_type: 'system',
  required: cuda_option)
nvcc_language = ['-std=c++20', '--expt-relaxed-constexpr', '-fmad=false',
  '-I', meson.current_source_dir() / 'kernels']
if cuda_option.disabled()
  why_no_cuda = 'CUDA is turned off'
elif not nvcc.found()
  why_no_cuda = 'nvcc was not found'
# find_program() would take the year of nvcc's copyright for its version.
elif run_command(nvcc, '--version', check: true).stdout().split('release ')[1].version_compare('< 12')
  why_no_cuda = nvcc.full_path() + ' is older than CUDA 12'
elif not gst_cuda_dep.found()
  why_no_cuda = 'gstreamer-cuda-1.0 was not found'
else
  # An nvcc that is older than the host's compiler or C library cannot read their headers.
  trial = run_command(nvcc, '-ptx', nvcc_language, '-x', 'cu', '-o', '/dev/null',
    files('kernels/cuda/lanes.cuh'), check: false)
  why_no_cuda = ''
  if trial.returncode() != 0
    why_no_cuda = nvcc.full_path() + ' cannot compile with this system\'s g++ and C library'
    foreach line : (trial.stderr() + trial.stdout()).split('\n')
      if line.to_lower().contains('error') or line.contains('fatal')
        why_no_cuda += ': ' + line.strip()
        break
      endif
    endforeach
  endif
endif
with_cuda = cuda_option.require(why_no_cuda == '', error_message: why_no_cuda).allowed()

subdir('kernels')
subdir('gst')
subdir('python')
devenv = environment()
devenv.prepend('GST_PLUGIN_PATH', plugin_dir)
devenv.prepend('PYTHONPATH', meson.current_source_dir() / 'python')
meson.add_devenv(devenv)

if not meson.is_subproject()
  subdir('examples')
  subdir('tests')
endif

if with_cuda
  back_ends = 'CUDA (' + ', '.join(gpu_architectures) + ') and CPU'
else
  back_ends = 'CPU alone: ' + why_no_cuda
endif
summary({'Back ends': back_ends, 'GStreamer': gst_deps[0].version(),
  'cudaannotate': pango_dep.found() ? 'yes' : 'no: it needs pangocairo'})
