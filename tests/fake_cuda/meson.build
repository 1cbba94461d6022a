# Only this program links the stand-in. It is then the libcuda.so.1 that the plugin and GStreamer
# open, with no search path that another test could inherit.
stand_in_driver = shared_library('cuda',
  'driver/devices.cc', 'driver/memory.cc', 'driver/state.cc', 'driver/stubs.cc',
  include_directories: '..',
  dependencies: cuda_headers_dep,
  soversion: 1,
  override_options: test_options)

stand_in_runner = executable('test_fake_cuda', 'devices.cc', 'failures.cc', 'lifetimes.cc',
  'stress.cc',
  dependencies: [support_dep, rig_dep, dependency('dl')],
  link_with: stand_in_driver,
  override_options: test_options)

foreach suite : ['devices', 'failures', 'lifetimes', 'stress']
  test(suite, stand_in_runner, args: ['stand-in', suite], suite: 'fake_cuda', env: test_env,
    depends: plugin, timeout: 300)
endforeach
