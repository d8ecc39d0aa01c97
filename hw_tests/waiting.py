import time


def wait_until(condition):
    """The limit only ends a test that has failed. It allows for emulation on a busy machine."""
    deadline_s = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline_s, "the condition never came true"
        time.sleep(0.01)
    return result
