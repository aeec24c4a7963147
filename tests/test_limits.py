"""What is past a limit is refused by name, in a process that has too little memory to try."""

import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and needs RLIMIT_AS to bite")

REFUSALS = {
    "jostle.separate(too_many, 1)": "limit is 100,000,000",
    "jostle.push(too_many, 1)": "limit is 100,000,000",
    "jostle.overlaps(too_many, 1)": "limit is 100,000,000",
    "jostle.World().add(too_many, 1)": "limit is 100,000,000",
    "jostle.pack(1, n=10**9, within=jostle.Box(0, 0, 1e6, 1e6))": "limit is 100,000,000",
    "jostle.overlaps(stack, 1, max_pairs=10**6)": "max_pairs",
    "jostle.overlaps(stack, 1)": "max_pairs",
    "jostle.separate(stack + 1e12, 1e-6)": "too small for the precision",
    "jostle.separate(stack + 1e12, 1e-6, along='x')": "too small for the precision",
    "jostle.separate(stack, 1, within=jostle.Box(0, 0, 9, 9))": "area is too large",
}

CAPPED = """
    import re, resource, sys, numpy as np, jostle
    too_many = np.broadcast_to(0.0, (10**9, 2))

    def attempt(call):
        try:
            eval(call)
        except (ValueError, MemoryError) as error:
            return f"{type(error).__name__}: {error}"

    stack = np.zeros((200_000, 2))
    for call in sys.argv[1:]:  # compiling and starting threads take address space of their own
        attempt(call)
    for count in 1000, 60_000:
        jostle.overlaps(jostle.separate(stack[:count], 1).xy, 1)
    used = 1024 * int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1])
    resource.setrlimit(resource.RLIMIT_AS, (used + 250_000_000,) * 2)
    for call in sys.argv[1:]:
        print(attempt(call))
    print(attempt("jostle.separate(np.zeros((5_000_000, 2)), 1)"))
    print(len(jostle.overlaps(jostle.separate(stack[:1000], 1).xy, 1)))
"""


def test_refusals_need_little_memory_and_running_out_spoils_nothing():
    command = [sys.executable, "-c", textwrap.dedent(CAPPED), *REFUSALS]
    *refusals, too_large, overlapping = subprocess.check_output(command, text=True).splitlines()
    for printed, cause in zip(refusals, REFUSALS.values(), strict=True):
        assert cause in printed
    assert "MemoryError" in too_large
    assert overlapping == "0"
