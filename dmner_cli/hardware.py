"""What this process may use of the machine."""

import os


def usable_cores() -> int:
    """The cores of the affinity mask, which under Slurm or taskset are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
