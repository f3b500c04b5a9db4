Without a command or another target, it reads a recording by
*tacho-mem-record*(1), *perf mem record* or *perf c2c record*, or a stored JSON
result. Build the program with *-g* to get the names of fields.
