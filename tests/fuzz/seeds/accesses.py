import struct

from support.access_data import HEAP, KUNPENG_920, PID, SampledRecording, SpeRecording, server


def seeds():
    accesses = server(120)
    yield SpeRecording().accesses(accesses, 60).file()
    yield SpeRecording(KUNPENG_920, "switches").accesses(accesses).file()
    placed = SampledRecording("pebs").accesses([each._replace(physical=0) for each in accesses])
    placed.features[251] = struct.pack("<IIQQii", 64, 4096, HEAP + 0x1000, 0, PID, 1)
    yield placed.file()
    yield placed.file()[:-40]
