"""Records roce.capture, which holds the series that only netlink gives:

    tests/lab/boot env PYTHONPATH=tests /usr/bin/python3 tests/prometheus/record.py

mlx5_0 is set up for lossless RoCE and busy. mlx5_1 has no PFC and loses packets, and Lustre
times out. The Soft-RoCE pair adds the limits and connection counters that the stand-in lacks.
"""
import subprocess
import time
from pathlib import Path

from support import lab
from support.agent import BINARY
from support.rulepack import LUSTRE_TIMEOUT, ROCE_CAPTURE


def main() -> None:
    driver = lab.StandIn()
    lossless, lossy = driver.load(ib=0, roce=2)
    lossless.pfc(3)
    lab.SoftRoce(lab.Processes()).create()
    # rdma_cm does not attach to the stand-in, so its setting is a plain file.
    lab.sh("mount -t tmpfs tmpfs /sys/kernel/config")
    lab.dcb(f"app add dev {lossless.netdev} dscp-prio 26:3")
    settings = Path("/sys/kernel/config/rdma_cm", lossless.name, "ports/1")
    settings.mkdir(parents=True)
    (settings / "default_roce_tos").write_text("106")

    ROCE_CAPTURE.unlink(missing_ok=True)
    with subprocess.Popen([BINARY, "capture", ROCE_CAPTURE, "--duration", "12s",
                           "--interval", "1s"]) as capture:
        driver.log(LUSTRE_TIMEOUT)
        while capture.poll() is None:
            lossless.add(port_rcv_data=10**9, rp_cnp_handled=900, rx_prio3_pause_duration=5000)
            lossy.add(port_rcv_data=10**8, out_of_sequence=300, local_ack_timeout_err=40)
            time.sleep(0.5)
    assert capture.returncode == 0


if __name__ == "__main__":
    main()
