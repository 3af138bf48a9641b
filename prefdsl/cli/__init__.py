"""The `prefdsl` command."""

import gc
import os
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    # The matrices are small, so threads only cost time, and they would fight those of --jobs.
    # The libraries read these as they load, which is why the commands are imported afterwards.
    threads = os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", threads)
    if arguments is None:
        # Imports and tables make many objects and few cycles, so the collector can rest longer.
        gc.set_threshold(200_000)
    try:
        from prefdsl.cli.app import dispatch

        return dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        return 130
    finally:
        if arguments is None:
            gc.freeze()  # The process ends here, and need not search its heap first.
