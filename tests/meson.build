check_dep = dependency('gstreamer-check-1.0', include_type: 'system', required: get_option('tests'))
pixman_dep = dependency('pixman-1', include_type: 'system', required: get_option('tests'))
gst_app_deps = []
foreach name : ['app', 'controller']
  gst_app_deps += dependency('gstreamer-@0@-1.0'.format(name), include_type: 'system')
endforeach

cuda_runtime_deps = []
cuda_element_deps = []
if with_cuda
  test_cuda_dep = declare_dependency(compile_args: '-DCUDAOPS_TEST_CUDA')
  cuda_library_dirs = [cuda_include_dir / '../lib', cuda_include_dir / '../lib64']
  cuda_runtime_deps = [test_cuda_dep, cuda_headers_dep, dependency('dl'),
    cxx.find_library('cudart_static', dirs: cuda_library_dirs)]
  cuda_element_deps = [test_cuda_dep, gst_cuda_dep]
endif

if get_option('benchmarks')
  subdir('bench')
endif
if not check_dep.found() or not pixman_dep.found()
  subdir_done()
endif

# Tests are built for compile time, but for the reference, where they spend theirs.
test_options = ['optimization=g']
support_deps = [gst_deps, check_dep, highway_dep, dependency('threads')]
reference_lib = static_library('reference',
  'reference/colour.cc', 'reference/hiding.cc', 'reference/meters.cc', 'reference/picture.cc',
  'reference/pixels.cc', 'reference/resizing.cc', 'reference/views.cc', 'support/noise.cc',
  # It would take most of ThreadSanitizer's time. That sees no guard of a local static here, so
  # there must be none.
  cpp_args: '-fno-sanitize=thread',
  dependencies: support_deps, override_options: ['optimization=2'])
support_dep = declare_dependency(
  dependencies: support_deps,
  link_whole: static_library('test_support', 'support/test.cc',
    get_option('b_sanitize').contains('address') ? 'support/startup_leaks.cc' : [],
    get_option('b_sanitize').contains('thread') ? 'support/glib_ordering.cc' : [],
    link_whole: reference_lib, dependencies: support_deps, override_options: test_options))

rig_deps = [support_deps, declare_dependency(include_directories: [gst_include, '.']), gst_app_deps,
  cuda_element_deps]
rig_dep = declare_dependency(
  dependencies: rig_deps,
  link_with: static_library('test_rig',
    'elements/buffers.cc', 'elements/concat_leak.cc', 'elements/counter_source.cc',
    'elements/memory_matrix.cc', 'elements/messages.cc', 'elements/pipeline.cc', 'elements/rig.cc',
    'elements/scenes.cc', 'elements/stress_layout.cc', 'elements/stress_run.cc',
    'elements/visitor.cc',
    cpp_pch: 'pch/common.h',
    dependencies: rig_deps, override_options: test_options))

programs = {
  'kernels': {
    'suites': ['alpha_comp', 'huge', 'mul_scale', 'reductions', 'statuses'],
    'helpers': files('kernels/header.c', 'kernels/memory.cc'),
    'dependencies': [cudaops_dep, gst_app_deps, pixman_dep, cuda_runtime_deps],
  },
  'elements': {
    'suites': ['audio_meters', 'bad_input', 'checkasm', 'colour', 'extremes', 'layouts', 'limits', 'masks', 'memory',
      'missing', 'neighbours', 'overlays', 'pixel_cases', 'pixel_properties', 'placing',
      'properties', 'races', 'redact_leaks', 'redact_pixels', 'redact_regions', 'redact_stress', 'schedules',
      'seeking', 'stats_alarms', 'stats_events', 'stats_figures', 'stats_thumbnail',
      'streams', 'stress', 'timing', 'tonemap', 'video_meters',
      'chroma_key', 'hdr_overlays', 'tone_curve',
      'deinterlacing', 'redact_resized', 'resize_pixels', 'resize_streams']
      + (pango_dep.found() ? ['annotate'] : []),
    'helpers': files('elements/face_scene.cc')
      + (with_cuda ? files('elements/gpu.cc') : []),
    'dependencies': [rig_dep, analytics_dep,
      declare_dependency(include_directories: kernels_include)],
  },
  # The logic that needs no pipeline, built from its own sources.
  'logic': {
    'suites': ['geometry', 'resize_geometry', 'side_model', 'side_seeks', 'timeline', 'tracker'],
    'helpers': files('../gst/base/side/clip_scheduler.cc',
      '../gst/base/side/main_time.cc',
      '../gst/base/side/seek_follower.cc',
      '../gst/base/side/side_stream.cc', '../gst/base/side/timeline.cc',
      '../gst/elements/alphacomp/geometry.cc', '../gst/elements/redact/tracker.cc',
      '../gst/elements/resize/geometry.cc'),
    'dependencies': [rig_dep, declare_dependency(include_directories: kernels_include)],
    'backends': ['cpu'],
  },
  'bases': {
    'suites': ['bases', 'plan', 'tap_runs'],
    'helpers': [],
    'dependencies': [rig_dep, kernels_dep, declare_dependency(link_with: base_lib)],
  },
}

test_env = environment({
  'GST_PLUGIN_PATH': plugin_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
})

foreach folder, program : programs
  sources = program['helpers']
  foreach suite : program['suites']
    sources += files(folder / suite + '.cc')
  endforeach
  runner = executable('test_' + folder, sources,
    cpp_pch: 'pch/common.h',
    dependencies: [support_dep, program['dependencies']], override_options: test_options)
  foreach suite : program['suites']
    tags = {'huge': ['large'], 'limits': ['large'], 'stress': ['random']}.get(suite, [])
    foreach backend : program.get('backends', ['cpu', 'cuda'])
      test(suite, runner, args: [backend, suite], suite: [backend, folder] + tags,
        env: test_env, depends: plugin, timeout: 300)
    endforeach
  endforeach
  if folder == 'elements' and with_cuda
    elements_runner = runner
    test('gpu', runner, args: ['cuda', 'gpu'], suite: ['cuda', folder, 'large'], env: test_env,
      depends: plugin, timeout: 300, is_parallel: false)
  endif
endforeach

if with_cuda
  subdir('fake_cuda')
endif
subdir('python')
