from contextlib import closing

import pytest
from gpiozero.pins.mock import MockFactory
from hw_tests.firmware.rig import open_rig


@pytest.fixture
def off(tmp_path):
    with open_rig(tmp_path) as rig:
        yield rig


@pytest.fixture
def rig(off):
    """Ready to scan, with the wavelength check put off."""
    off.switch_on()
    off.get_ready()
    return off


@pytest.fixture
def pins():
    with closing(MockFactory()) as factory:
        yield factory
