gst_include = include_directories('.')

memory_sources = files(
  'memory/allocator.cc',
  'memory/colour_tables.cc',
  'memory/engine.cc',
  'memory/frame_writer.cc',
  'memory/job.cc',
  'memory/pools.cc',
  'memory/reducer.cc',
  'memory/shared_allocator.cc',
  'memory/video_caps.cc',
)
memory_deps = []
if with_cuda
  memory_sources += files(
    'memory/cuda_engine.cc',
    'memory/device.cc',
    'memory/pinned.cc',
    'memory/transfers.cc',
  )
  gst_cuda_dep = declare_dependency(
    dependencies: [gst_cuda_dep, cuda_headers_dep],
    include_directories: include_directories('memory/stand_in'),
    compile_args: '-DGST_USE_UNSTABLE_API')
  memory_deps += gst_cuda_dep
else
  memory_sources += files('memory/device_absent.cc')
endif

# A library of its own, so that nothing else in the plugin can see CUDA's headers.
memory_lib = static_library('memory', memory_sources,
  cpp_pch: 'pch/common.h',
  dependencies: [gst_deps, kernels_dep, memory_deps],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true)

base_lib = static_library('base',
  'base/converter.cc',
  'base/filter.cc',
  'base/filter_class.cc',
  'base/meter/audio_reader.cc',
  'base/meter/audio_samples.cc',
  'base/meter/log.cc',
  'base/meter/log_file.cc',
  'base/meter/log_format.cc',
  'base/meter/meter.cc',
  'base/meter/meter_class.cc',
  'base/meter/reader.cc',
  'base/meter/sampling.cc',
  'base/meter/video_reader.cc',
  'base/orientation_tags.cc',
  'base/painter.cc',
  'base/painter_class.cc',
  'base/render/prepare.cc',
  'base/render/products.cc',
  'base/render/renderer.cc',
  'base/render/scalings.cc',
  'base/render/sprites.cc',
  'base/render/stages.cc',
  'base/render/stamps.cc',
  'base/render/triangle_filter.cc',
  'base/side/frame_placer.cc',
  'base/side/main_time.cc',
  'base/side/pad_source.cc',
  'base/side/playback.cc',
  'base/side/reel.cc',
  'base/side/request_pads.cc',
  'base/side/running_time.cc',
  'base/side/scheduled_pad.cc',
  'base/side/seeks.cc',
  'base/side/side_input.cc',
  'base/side/side_input_pick.cc',
  'base/side/side_input_queue.cc',
  'base/side/side_input_receive.cc',
  'base/side/side_input_schedule.cc',
  'base/side/side_input_seek.cc',
  'base/side/side_pad.cc',
  'base/side/timeline.cc',
  'base/side/topology.cc',
  'support/debug.cc',
  'support/pad_graph.cc',
  'support/properties.cc',
  'support/thread_team.cc',
  cpp_pch: 'pch/common.h',
  dependencies: [gst_deps, kernels_dep],
  link_with: memory_lib,
  gnu_symbol_visibility: 'inlineshidden',
  pic: true)

plugin = shared_module('gstcudaops',
  'elements/alphacomp/alphacomp.cc',
  'elements/alphacomp/geometry.cc',
  'elements/alphacomp/layer_pad.cc',
  'elements/alphacomp/overlay_offer.cc',
  'elements/alphacomp/overlay_source.cc',
  'elements/alphacomp/settings.cc',
  'elements/mulscale/mask_pad.cc',
  'elements/mulscale/mask_warnings.cc',
  'elements/mulscale/mulscale.cc',
  'elements/plugin.cc',
  'elements/sumln/sumln.cc',
  'elements/tonemap/auto_exposure.cc',
  'elements/tonemap/output_caps.cc',
  'elements/tonemap/tonemap.cc',
  'elements/zerocrossing/zerocrossing.cc',
  cpp_args: '-DCUDAOPS_VERSION="@0@"'.format(meson.project_version()),
  cpp_pch: 'pch/common.h',
  dependencies: [gst_deps, kernels_dep],
  link_with: base_lib,
  # A C++ runtime of its own. GStreamer may bring libunwind, and a shared libstdc++ that was loaded
  # before it then throws with one unwinder and resumes with the other, which aborts.
  link_args: ['-static-libgcc', '-static-libstdc++',
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: 'exports.map',
  gnu_symbol_visibility: 'inlineshidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')
plugin_dir = meson.current_build_dir()
