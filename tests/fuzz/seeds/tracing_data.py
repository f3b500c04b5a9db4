from support.tracing import HARMFUL, payload, tracing_data

USUAL = [
    '"%s %d %ps", __get_str(name), REC->count, (void *)REC->where',
    '"%s%s", REC->count & 3 ? __print_flags(REC->count, "|", { 1, "A" }, { 1 << 2, "B" }) : "R", '
    '__print_symbolic(REC->count, { 5, "five" })',
    '"%s %s %pI4 %pM", __print_hex(REC->bytes, 8), __print_array(REC->bytes, 2, 4), REC->bytes, '
    'REC->bytes',
    '"%*u %llu", 4, (unsigned int)(REC->where >> 20), REC->where / REC->count + REC->bytes[1]',
]


def seeds():
    sample = payload(1, where=0x1234)
    for text in USUAL + HARMFUL[:1]:
        yield bytes([len(sample)]) + sample + tracing_data(text)
