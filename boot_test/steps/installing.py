"""The released version's installer and service, and the upgrade from it."""

import re

from boot_test.disk import HERE

RELEASED = (HERE / "released_commit").read_text().strip()
_OPTIONS = "--access-point AU --clock-module"


def install_the_release(bench):
    bench.power_on()
    # Raspberry Pi OS always runs it. Here it would slow each of the boots.
    bench.run("systemctl start NetworkManager")
    assert "its passphrase is" in bench.install(RELEASED, _OPTIONS)
    bench.write_settings()
    bench.shut_down()
    bench.power_on()
    for _ in range(3):
        bench.geologist.scan()
    assert bench.store_format() == 1


def upgrade(bench):
    """With the old firmware running, as a user would leave it."""
    kept = "cat /etc/handlens/* /etc/NetworkManager/system-connections/* $(find /var/lib/handlens -name identity.pem)"
    before = bench.run(kept)
    bench.run("systemctl start NetworkManager")
    bench.install(None, _OPTIONS)
    bench.shut_down()
    bench.power_on()
    bench.geologist.scan()
    assert bench.run(kept) == before
    assert (bench.store_format(), bench.audit()) == (2, 4)
    assert re.search(r'"last_sequence": 4\b', bench.run("cat /var/lib/handlens/bookmark.json"))


def run_as_its_own_user(bench):
    process = bench.service("MainPID")
    status = bench.run(f"cat /proc/{process}/status")
    assert bench.run(f"ps -o user= {process}") == "handlens"
    assert re.search(r"CapEff:\s+0+\n", status)
    assert (bench.service("NRestarts"), bench.run("systemctl --failed --no-legend")) == ("0", "")
    peak_kib = int(re.search(r"VmHWM:\s+(\d+)", status)[1])
    return f"at most {peak_kib * 1024 / 1e6:.0f} MB resident"


def pass_the_doctor(bench):
    """As the manual says to run it. The doctor's exit status is 1 if anything must be fixed."""
    bench.run("systemctl stop handlens")
    as_handlens = "setpriv --reuid handlens --regid handlens --init-groups env -C /var/lib/handlens"
    findings = bench.run(f"{as_handlens} handlens doctor")
    bench.start_service()
    return f"{len(re.findall('^ok', findings, re.MULTILINE))} parts ok"
