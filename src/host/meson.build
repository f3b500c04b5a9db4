kernel_source = files('kernel.c')
library_sources += files(
  'access.c',
  'cgroup.c',
  'files.c',
  'machine.c',
  'nodes.c',
  'pmu.c',
  'task.c',
  'topology.c',
  'tracepoint.c',
)
