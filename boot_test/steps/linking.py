"""Pairing and syncing, over loopback and over the access point."""

import re

from handlens_device.system import access_point

_TABLET = "ip netns exec tablet"


def pair_and_sync(bench):
    geologist = bench.geologist
    geologist.find_in_menu("^Pair")
    code = " ".join(re.findall(r"^  (\w{4}(?: \w{4})+)$", "\n".join(geologist.lines), re.MULTILINE))
    bench.run(f"handlens pair 127.0.0.1 --name office --code '{code}'")
    geologist.await_text("^Paired")
    geologist.scan()
    bench.run("mkdir /root/office; handlens sync --store /root/office")
    return f"{bench.audit('/root/office')} scans"


def sync_over_the_access_point(bench):
    """With two of the kernel's simulated radios, the second in a namespace of its own. They reach only each other."""
    bench.run("systemctl stop handlens")
    bench.write_settings('link.address = "10.42.0.1"\n')
    bench.start_service()
    bench.geologist.scan()
    assert "10.42.0.1" not in bench.run("ip address")

    name, passphrase = access_point.credentials(bench.run(f"cat {access_point.PROFILE}"))
    bench.run(f"""
        modprobe mac80211_hwsim radios=2
        ip netns add tablet
        iw phy phy1 set netns name tablet
        systemctl start NetworkManager
        timeout 600 sh -c 'until nmcli -t connection show --active | grep -q ^handlens: &&
            ip address | grep -q 10.42.0.1; do sleep 2; done'
        wpa_passphrase {name} {passphrase} >/root/tablet.conf
        {_TABLET} wpa_supplicant -B -i wlan1 -c /root/tablet.conf
        {_TABLET} udhcpc --interface wlan1 --now --quit --retries 100 --script /opt/boot-test/take-lease
    """)
    assert "10.42.0.1" in bench.run(f"{_TABLET} handlens find")
    bench.run(f"{_TABLET} handlens sync --store /root/office --address 10.42.0.1")
    bench.run("systemctl stop NetworkManager wpa_supplicant")
    bench.write_settings()
    return f"{bench.audit('/root/office')} scans"
