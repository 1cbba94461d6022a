unpackers = []
foreach name : ['liblz4', 'libzstd']
  unpackers += dependency(name, include_type: 'system', required: get_option('tests'))
  if not unpackers[-1].found()
    subdir_done()
  endif
endforeach

# Only this program links the stand-in. It is then the libcuda.so.1 that the plugin and GStreamer
# open, with no search path that another test could inherit.
stand_in_driver = shared_library('cuda',
  'driver/devices.cc', 'driver/fatbin.cc', 'driver/memory.cc', 'driver/state.cc',
  'driver/stubs.cc',
  include_directories: '..',
  dependencies: [cuda_headers_dep, architectures_dep, unpackers],
  soversion: 1,
  override_options: test_options)

stand_in_runner = executable('test_fake_cuda', 'devices.cc', 'failures.cc', 'lifetimes.cc',
  'kernels.cc', 'lost_gpu.cc', 'memory.cc', 'stress.cc', 'trial.cc', 'uploads.cc',
  dependencies: [support_dep, rig_dep, architectures_dep, dependency('dl')],
  cpp_pch: '../pch/common.h',
  link_with: stand_in_driver,
  override_options: test_options)

foreach suite : ['devices', 'failures', 'kernels', 'lifetimes', 'lost_gpu', 'memory', 'stress',
    'uploads']
  # The longest start first, or they would end alone.
  test(suite, stand_in_runner, args: ['stand-in', suite], suite: 'fake_cuda', env: test_env,
    depends: plugin, timeout: 300, priority: suite in ['failures', 'lost_gpu'] ? 1 : 0)
endforeach

# So that a kernel with no case fails where there is no GPU, too.
listing_env = test_env
listing_env.set('LD_LIBRARY_PATH', meson.current_build_dir())
listing_env.set('GST_CHECKS', 'every_variant_has_a_case')
test('checkasm_list', elements_runner, args: ['stand-in', 'checkasm'],
  suite: ['fake_cuda', 'listing'], env: listing_env, depends: [plugin, stand_in_driver])
