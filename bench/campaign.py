"""A campaign of the whole suite: how much of its CPU time is fuzzing, its memory, and what it leaves."""

import argparse
import subprocess
import sys
import time
from contextlib import suppress

import psutil

SAMPLE_SECONDS = 2
LINE_SECONDS = 300


def is_fuzzing(process: psutil.Process, campaign: int) -> bool:
    """A fuzzing process is the fork of a harness. The harness itself imports, instruments and supervises."""
    return "--managed" in process.cmdline() and process.ppid() != campaign


def main(minutes: float) -> None:
    campaign = psutil.Popen(
        [sys.executable, "-m", "fuzzloom", "run", "--time", f"{minutes}m"], stdout=subprocess.DEVNULL
    )
    began, lines = time.monotonic(), 0
    fuzzing: dict[psutil.Process, float] = {}
    everyone: set[psutil.Process] = set()
    while campaign.poll() is None:
        total = memory = 0.0
        with suppress(psutil.Error):
            family = [campaign, *campaign.children(recursive=True)]
            everyone.update(family)
            for process in family:
                total += sum(process.cpu_times()[:4])
                if is_fuzzing(process, campaign.pid):
                    fuzzing[process] = sum(process.cpu_times()[:2])
            if time.monotonic() - began >= (lines + 1) * LINE_SECONDS - 2 * SAMPLE_SECONDS:
                memory = sum(process.memory_full_info().pss for process in family) / 2**20
                lines += 1
                share = sum(fuzzing.values()) / total
                print(
                    f"{lines * LINE_SECONDS // 60} min: {share:.1%} of {total:.0f} CPU s is fuzzing;"
                    f" {memory:,.0f} MB",
                    flush=True,
                )
        time.sleep(SAMPLE_SECONDS)
    left = [process for process in everyone if process.is_running()]
    print(
        f"exit code {campaign.returncode} after {time.monotonic() - began:.0f} s; {len(left)} processes left"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    main(parser.parse_args().minutes)
