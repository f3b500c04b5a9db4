import json

from support.tables import INTEL_EVENTS, INTEL_METRICS, LINUX_RECORDS


def seeds():
    yield json.dumps(LINUX_RECORDS)
    yield json.dumps({"Events": INTEL_EVENTS})
    yield json.dumps({"Metrics": INTEL_METRICS})
    yield json.dumps([{"MATRIX_REQUEST": "R", "MATRIX_RESPONSE": "Null", "MATRIX_VALUE": "0x1"},
                      {"MATRIX_REQUEST": "Null", "MATRIX_RESPONSE": "S", "MATRIX_VALUE": "0x3c"}])
    yield "Family-model,Version\r\nGenuineIntel-6-55-[0-4],V1,/A/events/a.json,core,,,Core\n"
    yield from ("cpu_core/TOPDOWN.SLOTS,cmask=1,edge/u", "INST_RETIRED.ANY:c1:u0x2:SUP",
                "cha_0@event=1,umask=2@", "GenuineIntel-6-55-4", "0x410fd4f0")
