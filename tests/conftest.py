import os

# A bug must fail a test with its traceback, and not pass for an `internal-error` diagnostic.
os.environ.setdefault("PREFDSL_DEBUG", "1")
# Set before NumPy loads: the matrices are small, and test workers would fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
