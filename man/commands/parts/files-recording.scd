_perf.data_
	The recording, unless another is named.
