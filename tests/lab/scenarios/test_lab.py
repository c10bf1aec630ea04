"""The instruments do what other scenarios rely on, as the kernel's own tools see it."""
import errno
import json

import pytest

from support.agent import wait_until
from support.lab import DEVICES, dcb, sh


def port_file(device, name):
    return (DEVICES / device / "ports/1" / name).read_text().strip()


def test_standin_reports_what_it_is_told(standin):
    adapter, = standin.load(ib=1, roce=0)
    names = [path.name for path in (adapter.controls / "counters").iterdir()]
    for value, name in enumerate(names):
        adapter.set(**{name: value % 15 + 1})
    for value, name in enumerate(names):
        assert port_file("mlx5_0", f"counters/{name}") == str(value % 15 + 1), name

    adapter.set(symbol_error=70000, packet_seq_err=7)
    adapter.link("INIT")
    adapter.rate(lanes=2, speed="EDR")
    assert port_file("mlx5_0", "counters/symbol_error") == "65535"
    assert port_file("mlx5_0", "state") == "2: INIT"
    assert port_file("mlx5_0", "rate") == "50 Gb/sec (2X EDR)"
    wait_until(lambda: port_file("mlx5_0", "hw_counters/packet_seq_err") == "7")

    adapter.set(fail_counters=True)
    with pytest.raises(OSError) as failure:
        port_file("mlx5_0", "counters/symbol_error")
    assert failure.value.errno == errno.EINVAL

    adapter.set(healthy=False)
    reporters = json.loads(sh("devlink -j health"))["health"][f"platform/{adapter.address}"]
    assert (reporters[0]["state"], reporters[0]["error"]) == ("error", 1)


def test_standin_statistics_follow_pause_settings(standin):
    adapter, = standin.load(ib=0, roce=1)
    adapter.set(rx_prio3_pause=33, tx_global_pause=44, tx_pause_storm_error_events=55)
    before = sh("ethtool -S roce0")
    dcb("pfc set dev roce0 prio-pfc 3:on")
    after = sh("ethtool -A roce0 tx on; ethtool -S roce0")
    for line in ("rx_prio3_pause: 33\n", "tx_global_pause: 44\n"):
        assert line not in before and line in after
    assert all("tx_pause_storm_error_events: 55\n" in listing for listing in (before, after))
