"""Hangs, a failed start, a flat battery and power cuts."""

import time

from boot_test.geologist import pin_file

from handlens_device.settings.sections import Pins

_LAMP, _LOW_BATTERY = 27, 26


def _assert_readable_with_the_lamp_off(bench):
    files = " ".join(pin_file(pin, "value") for pin in (Pins.backlight, Pins.display_reset, _LAMP))
    assert bench.run(f"sleep 4; cat {files}").split() == ["1", "1", "0"]


def restart_after_a_hang(bench):
    hung = bench.service("MainPID")
    bench.geologist.catch_up()
    bench.run(f"kill -STOP {hung}")
    bench.geologist.await_prompt()
    bench.geologist.scan()
    assert bench.service("MainPID") != hung
    assert "Watchdog timeout" in bench.run("journalctl --boot --unit handlens")


def restart_after_a_kernel_crash(bench):
    """The kernel is not set to restart by itself, so only the hardware watchdog can."""
    bench.run("modprobe i6300esb; systemctl daemon-reexec; test $(cat /proc/sys/kernel/panic) = 0")
    bench.geologist.catch_up()
    bench.machine.start("echo c >/proc/sysrq-trigger")
    bench.machine.await_boot()
    bench.geologist.await_prompt()
    bench.geologist.scan()


def show_why_it_cannot_start(bench):
    bench.write_settings("logging.spots = three\n")
    bench.run("systemctl restart --no-block handlens")
    bench.geologist.await_text("^Cannot start")
    _assert_readable_with_the_lamp_off(bench)
    bench.write_settings()
    bench.geologist.await_text("^> (?!Run handlens doctor)")  # with no help, once the cause has gone
    bench.geologist.scan()


def start_a_hole(bench):
    """So that the power cuts put depths and the ends of trays at stake."""
    bench.geologist.find_in_menu("^New hole")
    bench.geologist.choose("^Start logging")
    bench.geologist.scan()
    assert bench.geologist.prompt.endswith(" 1-2 m")


def turn_off_on_a_flat_battery(bench):
    bench.run(f"echo pull-down >{pin_file(_LOW_BATTERY, 'pull')}")
    bench.geologist.await_text("^Battery low")
    _assert_readable_with_the_lamp_off(bench)
    bench.machine.await_power_off()


def cut_the_power(bench, number):
    """Boot, scan, and cut the power during another scan.

    Odd cuts come the moment that its answer is shown, and even ones at any time from the press to just after that.
    """
    geologist = bench.geologist
    bench.power_on()
    geologist.get_ready()
    started_s = time.monotonic()
    geologist.scan()
    scan_s = time.monotonic() - started_s
    geologist.start_scan()
    if number % 2:
        geologist.await_text(r"^Scan \d+,")
    else:
        time.sleep(bench.rng.uniform(0, 1.2 * scan_s))
    bench.machine.cut_power()
    geologist.catch_up()


def lose_no_scan(bench):
    bench.power_on()
    bench.geologist.scan()
    audit, stored = bench.geologist.audit, bench.audit()
    assert not [title for title in audit.titles if "store" in title.lower()], audit.titles
    bench.shut_down()
    return f"{len(audit.presses)} presses, {stored} scans stored, {len(audit.shown)} shown"
