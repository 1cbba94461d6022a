# The system's interpreter is the one that has the distribution's GStreamer bindings.
python = import('python').find_installation('/usr/bin/python3',
  modules: ['distributed', 'gi', 'matplotlib', 'numpy', 'PIL', 'tqdm'], required: get_option('tests'))
# It cannot load a plugin that was built with a sanitizer.
if not python.found() or get_option('b_sanitize') != 'none'
  subdir_done()
endif

python_env = test_env
python_env.set('CUDAOPS_LIBRARY', cudaops_lib.full_path())
python_env.set('PYTHONDONTWRITEBYTECODE', '1')
python_env.set('PYTHONPATH', meson.current_source_dir(), meson.project_source_root() / 'examples',
  meson.project_source_root() / 'python')

needs = {'package': [], 'annotate': [],
  'alarms': [], 'archive': [], 'broadcast': [], 'debug': [], 'hdr': [], 'hosts': [], 'interface': [cudaops_lib],
  'log_files': [], 'log_safety': [], 'logs': [], 'messages': [], 'overlays': [], 'recipes': [], 'redact': [],
  'hide_faces': [], 'resize': [], 'scaling': [], 'stats': []}
if not get_option('examples').disabled()
  python_env.set('CUDAOPS_EXAMPLES', examples_dir)
  needs += {'examples': examples}
  if with_cuda
    test('gpu', python, args: files('test_gpu.py'), suite: ['cuda', 'python'],
      env: python_env, depends: [plugin, examples], timeout: 300)
  endif
endif

if with_cuda
  test('package_gpu', python, args: files('test_package_gpu.py'), suite: ['cuda', 'python'],
    env: python_env, depends: plugin, timeout: 300, is_parallel: false)
  if is_variable('stand_in_driver')
    test('package_stand_in', python, args: [files('test_package_stand_in.py'), stand_in_driver],
      suite: ['cpu', 'python'], env: python_env, depends: plugin, timeout: 300)
  endif
endif

foreach name, targets : needs
  test(name, python, args: ['-m', 'unittest', 'test_' + name], suite: ['cpu', 'python'],
    env: python_env, depends: [plugin, targets], timeout: 300)
endforeach
