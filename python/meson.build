# The system's interpreter is the one that has the distribution's PyGObject.
package_python = import('python').find_installation(
  import('fs').exists('/usr/bin/python3') ? '/usr/bin/python3' : 'python3', required: false)
if package_python.found()
  install_data('cudaops/__init__.py', 'cudaops/_attach.py', 'cudaops/_frame.py',
    'cudaops/_frames.py', 'cudaops/_pipeline.py', 'cudaops/_plugin.py', 'cudaops/py.typed',
    install_dir: package_python.get_install_dir(pure: true) / 'cudaops')
endif
