"""The handheld's first day, on an emulated computer: make test-boot.

Each step goes on from where the last one left the machine, and the first failure ends the run.
"""

import time

import click
import numpy as np
from boot_test.bench import Bench
from boot_test.disk import BUILD, make_card
from boot_test.machine import make_device_tree
from boot_test.steps import failing, installing, linking, sticks

from handlens_device.simulators.bench import simulated_instrument, typical_optics

_STEPS = (
    installing.install_the_release,
    installing.upgrade,
    installing.run_as_its_own_user,
    installing.pass_the_doctor,
    linking.pair_and_sync,
    linking.sync_over_the_access_point,
    sticks.take_a_model_from_a_stick,
    sticks.back_up_to_a_stick,
    failing.show_why_it_cannot_start,
    failing.restart_after_a_hang,
    failing.restart_after_a_kernel_crash,
    failing.start_a_hole,
    failing.turn_off_on_a_flat_battery,
)


def _report(name, step, *arguments):
    started_s = time.monotonic()
    click.echo(f"{name.replace('_', ' '):32}", nl=False)
    outcome = step(*arguments)
    click.echo(f"ok {time.monotonic() - started_s:4.0f} s  {outcome or ''}".rstrip())


@click.command(help=__doc__)
@click.option("--cuts", default=30, help="How many times to cut the power.")
@click.option("--seed", default=0)
def main(cuts, seed):
    folder, rng = BUILD / "run", np.random.default_rng(seed)
    folder.mkdir(exist_ok=True)
    click.echo(f"The card, and the logs of the console and the screen, are in {folder}")
    (folder / "console.log").unlink(missing_ok=True)
    make_card(folder / "card.img")
    make_device_tree(folder / "board.dtb")
    with (
        simulated_instrument("optosky", typical_optics("optosky"), rng) as instrument,
        (folder / "screen.log").open("w", encoding="utf-8") as screen_log,
    ):
        bench = Bench(folder, instrument, rng, screen_log)
        try:
            for step in _STEPS:
                _report(step.__name__, step, bench)
            for number in range(1, cuts + 1):
                _report(f"power cut {number}", failing.cut_the_power, bench, number)
            _report("lose no scan", failing.lose_no_scan, bench)
        finally:
            if bench.machine:
                bench.machine.cut_power()


main()
