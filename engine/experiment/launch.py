"""A script that runs one command and reports its cost: `launch.py REPORT SECONDS COMMAND...`.

A child starts with its parent's peak memory, so the measured command is the child of this tiny process.
"""

import os
import signal
import sys
import time


def main(report: str, seconds: str, *command: str) -> None:
    began = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ, setsigdef=[signal.SIGPIPE])
    signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
    signal.setitimer(signal.ITIMER_REAL, float(seconds))
    _, status, usage = os.wait4(child, 0)
    signal.setitimer(signal.ITIMER_REAL, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    times = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    with open(report, "w") as file:
        print(os.waitstatus_to_exitcode(status), *times, peak, 512 * usage.ru_inblock, file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
