import os
import time


def pause_at(number):
    """With STOP=number, interrupts the search."""
    if os.environ.get("STOP") == str(number):
        os.kill(os.getpid(), 15)
        time.sleep(0.3)
