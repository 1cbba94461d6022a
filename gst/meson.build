gst_include = include_directories('.')

memory_sources = files(
  'support/gobject.cc',
  'memory/allocator.cc',
  'memory/device_context.cc',
  'memory/frame_writer.cc',
  'memory/job.cc',
  'memory/pools.cc',
  'memory/video_buffer.cc',
  'memory/video_caps.cc',
)
memory_deps = []
if with_cuda
  memory_sources += files(
    'memory/cuda_device.cc',
    'memory/gpu_context.cc',
    'memory/pinned.cc',
    'memory/primary_context.cc',
  )
  gst_cuda_dep = declare_dependency(
    dependencies: [gst_cuda_dep, cuda_headers_dep],
    include_directories: include_directories('memory/stand_in'),
    compile_args: '-DGST_USE_UNSTABLE_API')
  memory_deps += gst_cuda_dep
else
  memory_sources += files('memory/gpu_context_absent.cc')
endif

# A library of its own, so that nothing else in the plugin can see CUDA's headers.
memory_lib = static_library('memory', memory_sources,
  cpp_pch: 'pch/common.h',
  dependencies: [gst_deps, kernels_dep, memory_deps],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true)

base_lib = static_library('base',
  'base/filter.cc',
  'base/filter_class.cc',
  'base/meter/audio_samples.cc',
  'base/meter/log.cc',
  'base/meter/log_file.cc',
  'base/meter/log_format.cc',
  'base/meter/meter.cc',
  'base/meter/reducing_meter.cc',
  'base/meter/sampling.cc',
  'base/orientation_tags.cc',
  'base/video_filter.cc',
  'base/render/atlas.cc',
  'base/render/blits.cc',
  'base/render/cache.cc',
  'base/render/filter_taps.cc',
  'base/render/pass.cc',
  'base/render/plan.cc',
  'base/render/plan_text.cc',
  'base/render/renderer.cc',
  'base/render/rotation.cc',
  'base/render/route_builder.cc',
  'base/render/route_runner.cc',
  'base/render/tap_runs.cc',
  'base/side/clip_scheduler.cc',
  'base/side/main_time.cc',
  'base/side/mask_pad.cc',
  'base/side/pad_source.cc',
  'base/side/request_pads.cc',
  'base/side/seek_follower.cc',
  'base/side/side_input.cc',
  'base/side/side_pad.cc',
  'base/side/side_stream.cc',
  'base/side/timeline.cc',
  'base/side/topology.cc',
  'support/debug.cc',
  'support/pad_graph.cc',
  cpp_pch: 'pch/common.h',
  dependencies: [gst_deps, kernels_dep],
  link_with: memory_lib,
  gnu_symbol_visibility: 'inlineshidden',
  pic: true)

annotate_dep = []
if pango_dep.found()
  annotate_dep = declare_dependency(dependencies: pango_dep, compile_args: '-DCUDAOPS_PANGO',
    sources: files('elements/annotate/annotate.cc', 'elements/annotate/annotator.cc',
      'elements/annotate/typesetter.cc'))
endif

plugin = shared_module('gstcudaops',
  'elements/alphacomp/alphacomp.cc',
  'elements/alphacomp/geometry.cc',
  'elements/alphacomp/layer_pad.cc',
  'elements/alphacomp/overlay_offer.cc',
  'elements/alphacomp/overlay_source.cc',
  'elements/alphacomp/settings.cc',
  'elements/box_metas.cc',
  'elements/mulscale/mulscale.cc',
  'elements/plugin.cc',
  'elements/redact/detection_record.cc',
  'elements/redact/detections.cc',
  'elements/redact/fit.cc',
  'elements/redact/held_input.cc',
  'elements/redact/outlines.cc',
  'elements/redact/pads.cc',
  'elements/redact/redact.cc',
  'elements/redact/redactor.cc',
  'elements/redact/regions.cc',
  'elements/redact/tracker.cc',
  'elements/resize/auto_exposure.cc',
  'elements/resize/converter.cc',
  'elements/resize/elements.cc',
  'elements/resize/frames.cc',
  'elements/resize/geometry.cc',
  'elements/resize/metas.cc',
  'elements/resize/output_caps.cc',
  'elements/resize/source_meta.cc',
  'elements/stats/bars.cc',
  'elements/stats/cuts.cc',
  'elements/stats/events.cc',
  'elements/stats/freeze.cc',
  'elements/stats/stats.cc',
  'elements/stats/statistics_pass.cc',
  'elements/sumln/sumln.cc',
  'elements/zerocrossing/zerocrossing.cc',
  'python/exports.cc',
  'python/tensor.cc',
  cpp_args: '-DCUDAOPS_VERSION="@0@"'.format(meson.project_version()),
  cpp_pch: 'pch/common.h',
  dependencies: [gst_deps, kernels_dep, analytics_dep, annotate_dep],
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
