"""What the benchmarks share: fresh seeds, timing and Markdown tables."""

import argparse
import gc
import secrets
import time


def options(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--runs", type=int, default=3, help="instances for each row")
    parser.add_argument("--seed", type=int, help="the first seed; fresh if left out")
    return parser


def seeds(arguments):
    first = secrets.randbelow(10**9) if arguments.seed is None else arguments.seed
    print(f"seeds from {first}", flush=True)
    return range(first, first + arguments.runs)


def timed(work, *arguments, **keywords):
    """The seconds that a call takes, and its result."""
    gc.collect()
    start = time.perf_counter()
    result = work(*arguments, **keywords)
    return time.perf_counter() - start, result


def print_header(*titles):
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells):
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)
