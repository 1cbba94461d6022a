if get_option('examples').disabled()
  subdir_done()
endif

auto_exposure = executable('auto_exposure', 'auto_exposure.cc', dependencies: gst_deps)
