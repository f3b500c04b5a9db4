"""tacho mem on arm64, with four NUMA nodes. Its CPUs take turns, so nothing is contended."""

import pytest

# One process reaches from node 0 to node 3, and one stays on node 1.
BOTH = "sh -c 'far 0 3; far 1 1'"
# A frequency starts with tiny periods, for which the emulated kernel may stop a CPU's samples.
RATE = "-c 1000003"
ASK = "--format json -o $JSON"


@pytest.fixture(scope="module")
def boot(guest):
    return guest.boot({
        # The emulated CPUs share one clock, so interrupts look slow and would be throttled.
        "unthrottle": "sysctl -w kernel.perf_cpu_time_max_percent=0",
        "everything": f"tacho mem numa {ASK} {RATE} -a -- {BOTH}",
        "record": "sysctl -w kernel.perf_event_paranoid=2; cd /tmp; "
                  f"as-nobody tacho mem record {RATE} -o far.data -- far 0 3",
        "numa": f"tacho mem numa {ASK} -i /tmp/far.data",
        "misses": f"tacho mem misses {ASK} -i /tmp/far.data",
        "text": "tacho mem numa -i /tmp/far.data",
    }, files=[guest.program("far.c")], cpus=4, nodes=4)


def cell_share(result, cpu_node, memory_node):
    row = {cell["memory_node"]: cell["samples"]
           for cell in result["numa_matrix"] if cell["cpu_node"] == cpu_node}
    return row[memory_node] / sum(row.values())


def test_far_memory_lands_in_its_cell_and_ranks_first(boot):
    result = boot.json("everything")
    assert len(result["numa_matrix"]) == 16
    worst = result["numa_processes"][0]
    far = next(cell for cell in result["numa_matrix"]
               if (cell["cpu_node"], cell["memory_node"]) == (0, 3))
    assert far["samples"] >= 0.9 * worst["samples"]
    assert (worst["comm"], worst["cpu_node"], worst["memory_node"]) == ("far", 0, 3)
    assert worst["regions"][0]["object"] == "struct cell"
    assert [finding["pid"] for finding in result["findings"]
            if finding["kind"] == "numa-remote"] == [worst["pid"]]
    assert f"taskset -a -cp 3 {worst['pid']}" in result["findings"][0]["advice"]


def test_a_recording_keeps_where_the_pages_were(boot):
    boot.step("record")
    result = boot.json("numa")
    assert cell_share(result, 0, 3) >= 0.9
    assert result["findings"][0]["advice"].endswith("numactl --cpunodebind=0 --membind=0 far 0 3")
    assert "summary" in [region["name"] for region in result["numa_processes"][0]["regions"]]
    assert "node 3" in boot.step("text").stdout


def test_decoded_addresses_name_the_fields(boot):
    """The atomic is in a helper of libgcc, and counts for the line that calls it."""
    assert {("visit", "cell.visits"), ("sum_up", "summary.total")} <= {
        (row["symbol"], row["field"]) for row in boot.json("misses")["misses"]}
