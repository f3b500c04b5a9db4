# Recording rules for tacho serve: each panel for each host, in base units.
#
# The counters advance once an interval, so a rate is divided by that of
# tacho_counted_seconds_total, which advances with them. "and" leaves out of a divisor the cores
# that cannot count the dividend, as on a hybrid CPU.
groups:
  - name: tacho-core
    rules:
      - record: instance:tacho_utilisation_ratio:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_cpu_busy_seconds_total[2m]))
          / sum without (socket, core) (rate(tacho_cpu_capacity_seconds_total[2m]))
      - record: instance:tacho_frequency_hertz:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_cycles_total[2m]))
          / sum without (socket, core) (rate(tacho_unhalted_seconds_total[2m]))
      - record: instance:tacho_cpi:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_cycles_total[2m]))
          / sum without (socket, core) (rate(tacho_instructions_total[2m]))
      - record: instance:tacho_l2_mpi:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_l2_misses_total[2m]))
          / sum without (socket, core) (
            rate(tacho_instructions_total[2m]) and rate(tacho_l2_misses_total[2m])
          )
      - record: instance:tacho_dram_bandwidth_bytes:rate2m
        expr: |
          64 * sum without (socket, core) (rate(tacho_llc_misses_total[2m]))
          / rate(tacho_counted_seconds_total[2m])
      - record: instance:tacho_llc_mpi:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_llc_misses_total[2m]))
          / sum without (socket, core) (
            rate(tacho_instructions_total[2m]) and rate(tacho_llc_misses_total[2m])
          )
      - record: instance:tacho_branch_mispredicts_ratio:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_branch_mispredict_cycles_total[2m]))
          / sum without (socket, core) (
            rate(tacho_cycles_total[2m]) and rate(tacho_branch_mispredict_cycles_total[2m])
          )
      - record: instance:tacho_l1_bound_ratio:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_l1_bound_cycles_total[2m]))
          / sum without (socket, core) (
            rate(tacho_cycles_total[2m]) and rate(tacho_l1_bound_cycles_total[2m])
          )
  - name: tacho-uncore
    rules:
      - record: instance:tacho_uncore_llc_mpi:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_uncore_llc_misses_total[2m]))
          / sum without (socket, core) (rate(tacho_instructions_total[2m]))
      - record: instance:tacho_memory_bandwidth_bytes:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_memory_bytes_total[2m]))
          / rate(tacho_counted_seconds_total[2m])
      - record: instance:tacho_memory_read_bytes:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_memory_read_bytes_total[2m]))
          / rate(tacho_counted_seconds_total[2m])
      - record: instance:tacho_memory_write_bytes:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_memory_write_bytes_total[2m]))
          / rate(tacho_counted_seconds_total[2m])
  - name: tacho-software
    rules:
      - record: instance:tacho_run_queue_wait:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_run_queue_seconds_total[2m]))
          / rate(tacho_counted_seconds_total[2m])
      - record: instance:tacho_cpu_pressure_ratio:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_cpu_pressure_seconds_total[2m]))
          / rate(tacho_counted_seconds_total[2m])
      - record: instance:tacho_context_switches:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_context_switches_total[2m]))
          / rate(tacho_counted_seconds_total[2m])
      - record: instance:tacho_migrations:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_migrations_total[2m]))
          / rate(tacho_counted_seconds_total[2m])
      - record: instance:tacho_page_faults:rate2m
        expr: |
          sum without (socket, core) (rate(tacho_page_faults_total[2m]))
          / rate(tacho_counted_seconds_total[2m])
