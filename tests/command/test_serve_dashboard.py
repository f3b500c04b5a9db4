"""The dashboard, in a browser."""

import sys

from support import host, process
from support.browser import PHONE
from support.process import wait_until
from support.server import KNOWN_PANELS, serving

HOSTILE = "</script><img>"
RENAMED = f"open('/proc/self/comm', 'w').write('{HOSTILE}'); print(flush=True); input()"


def picture(page, key):
    return page.evaluate(f"document.querySelector('#{key} canvas').toDataURL()")


def test_it_draws_live_by_machine_socket_and_core(sim, visit):
    host.require_whole_machine()
    with serving(sim("kunpeng-920", "two-busy-sockets", cpus=12), interval=500) as server:
        server.wait(1)
        page = visit(server.url)
        page.locator("#cpi strong", has_text="1.00").wait_for()
        for key in KNOWN_PANELS["kunpeng-920"]:
            page.locator(f"#{key} canvas").wait_for()
        assert "estimated" in page.locator("#dram_bandwidth").inner_text()
        first = picture(page, "cpi")
        wait_until(lambda: picture(page, "cpi") != first, 0.1)

        page.get_by_role("button", name="By socket").click()
        page.locator("#cpi .legend", has_text="socket 1").wait_for()
        page.get_by_role("button", name="By core").click()
        page.locator("#cpi", has_text="12 cores").wait_for()
        assert "by socket" in page.locator("#memory_read").inner_text()

        page.get_by_role("button", name="Pause").click()
        server.wait(2)
        still = picture(page, "cpi")
        server.wait(2)
        assert picture(page, "cpi") == still
        box = page.locator("#cpi canvas").bounding_box()
        page.mouse.move(box["x"] + box["width"] - 2, box["y"] + 10)
        assert "socket 0 core 0: " in page.get_by_role("tooltip").inner_text()
        page.close()


def test_on_a_phone_it_says_what_is_not_measured_and_names_stay_text(sim, visit):
    with process.start(sys.executable, "-c", RENAMED, stdin=-1) as workload:
        workload.stdout.readline()
        with serving(sim("vm-no-pmu"), "-p", workload.pid) as server:
            server.wait(1)
            page = visit(server.url, viewport=PHONE, theme="dark")
            page.locator("#page_faults canvas").wait_for()
            assert HOSTILE in page.locator("header").inner_text()
            assert "PMU" in page.locator(".absent:has(#cpi)").inner_text()
            assert page.locator("img, .absent canvas").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
            page.close()
