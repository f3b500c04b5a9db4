# DESCRIPTION

Ranks the code and the data whose sampled accesses missed L1, the last-level cache
or the TLB, went to another node, or took long. It also shows which level served
them, and a histogram of their latencies. The percentages are of samples, and are
no miss rates: *tacho-mem-stat*(1) has those.

Without precise hardware it ranks by time: how long each access held the CPU up,
whether it hit or missed.

@mem-input

# EXIT STATUS

@exit-run

# ENVIRONMENT

@env-colour
@env-symbols

# FILES

@files-recording

# SEE ALSO

*tacho-mem*(1), *tacho-mem-record*(1), *tacho-mem-stat*(1), *tacho-topdown*(1)
