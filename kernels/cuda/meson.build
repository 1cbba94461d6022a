nvcc_plan = run_command(nvcc, '--dryrun', '-E', '-x', 'cu', '/dev/null', check: true).stderr()
# nvcc names its own header folder, unless the toolkit is spread over /usr.
cuda_include_dir = nvcc_plan.contains('INCLUDES="-I') ? nvcc_plan.split('INCLUDES="-I')[1].split('"')[0] : '/usr/include'
cuda_headers_dep = declare_dependency(
  compile_args: cuda_include_dir == '/usr/include' ? [] : ['-isystem', cuda_include_dir])

known_codes = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
gpu_architectures = []
nvcc_targets = []
foreach architecture : get_option('gpu_architectures')
  if 'sm_' + architecture in known_codes
    gpu_architectures += architecture
    nvcc_targets += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
  endif
endforeach
assert(gpu_architectures.length() > 0, 'nvcc knows none of the gpu_architectures')
nvcc_targets += '-gencode=arch=compute_@0@,code=compute_@0@'.format(gpu_architectures[-1])

nvcc_fatbin = [nvcc, '-fatbin', nvcc_language,
  '-Xfatbin=-compress-all', nvcc_targets, get_option('werror') ? ['-Werror=all-warnings'] : [],
  '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@']
bin2c = find_program('bin2c', dirs: import('fs').parent(nvcc.full_path()))

foreach name : ['average', 'blit', 'composite', 'convert', 'coverage', 'deinterlace', 'meter',
                'multiply', 'plain_layer', 'redact', 'resolve', 'rotate', 'statistics']
  if get_option('fatbins_from') == ''
    fatbin = custom_target(input: name + '.cu', output: name + '.fatbin', depfile: name + '.d',
      command: nvcc_fatbin)
  else
    fatbin = files(get_option('fatbins_from') / 'kernels/cuda' / name + '.fatbin')
  endif
  kernel_sources += custom_target(input: fatbin, output: name + '_fatbin.c', capture: true,
    command: [bin2c, '--const', '--type', 'longlong', '--name', name + '_fatbin', '@INPUT@'])
endforeach

launcher_sources += files('backend.cc', 'driver.cc', 'launch_composite.cc', 'launch_convert.cc',
  'launch_meters.cc', 'launch_multiply.cc', 'launch_planes.cc', 'launch_redact.cc')
architectures_dep = declare_dependency(
  compile_args: '-DCUDAOPS_GPU_ARCHITECTURES=' + ','.join(gpu_architectures))
launcher_deps += [cuda_headers_dep, architectures_dep, dependency('dl')]
