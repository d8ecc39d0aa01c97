import pytest
from benchmarks.data_folder import DATA, describe_lack
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--require-data", action="store_true", help="Fail the tests that lack HANDLENS_DATA's spectra.")


def public_data(config, *parts):
    for part in parts:
        if not (DATA / part).exists():
            (pytest.fail if config.getoption("--require-data") else pytest.skip)(describe_lack(part))
    return DATA


@pytest.fixture(scope="session")
def shared_data(pytestconfig):
    return public_data(pytestconfig, "formats", "holes", "samples", "usgs", "validation", "wqs")


@pytest.fixture(scope="session")
def usgs_zip(pytestconfig):
    name = "usgs/ASCIIdata_splib07a.zip"
    return public_data(pytestconfig, name) / name
