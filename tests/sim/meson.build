# The simulator takes over these calls, and passes some on to the real ones under other names.
renames = []
foreach call : [
  'perf_open', 'read', 'ioctl', 'close', 'mmap', 'munmap', 'poll', 'read_counter', 'cpuid',
  'read_ticks', 'sysfs_root', 'procfs_root',
]
  renames += '-Dkernel_@0@=real_@0@'.format(call)
endforeach
real_kernel = static_library('real_kernel', kernel_source, include_directories: includes, c_args: renames)

machines = '-DSIM_MACHINES="@0@"'.format(meson.current_source_dir() / 'machines')
simulator = declare_dependency(
  link_whole: static_library(
    'simulator',
    'admission.c',
    'backing.c',
    'cpuid.c',
    'description.c',
    'driver.c',
    'kernel.c',
    'log.c',
    'page.c',
    'ring.c',
    'sample.c',
    'schedule.c',
    'script.c',
    'spe.c',
    'tree.c',
    include_directories: includes,
    c_args: machines,
    dependencies: library_dependencies,
  ),
  link_with: real_kernel,
  include_directories: '..',
)

executable('tacho-sim', main_source, dependencies: [simulator, parts])
