import os

from hypothesis import settings

# The tests' networks are tiny, so more threads only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# The same examples on every run, and no deadline, since a first call may compile the kernel.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")
