import subprocess
import sys

SAMPLED_WHILE_SAMPLING = """
import signal
from fuzzloom.isolation.stacks import SAMPLE_SIGNAL, StackWatch

def after_sample(stack):
    print("sampled")
    signal.raise_signal(SAMPLE_SIGNAL)

StackWatch().answer(after_sample)
signal.raise_signal(SAMPLE_SIGNAL)
"""


def test_a_sample_does_not_interrupt_another():
    assert subprocess.check_output([sys.executable, "-c", SAMPLED_WHILE_SAMPLING], text=True) == "sampled\n"
