import shutil

import pytest

from handlens.store.scans import ScanStore

from .fieldwork import add_hole, add_traverse


@pytest.fixture(scope="session")
def stocked_store(tmp_path_factory):
    """21 hand samples from two days ago, then the hole RC1, whose contacts are at 10, 22, 31, 44 and 50 m."""
    path = tmp_path_factory.mktemp("stock") / "scans.sqlite"
    with ScanStore(path) as store:
        add_traverse(store, 21)
        add_hole(store, "RC1", range(64), noisy=(36,))
    return path


@pytest.fixture
def store(stocked_store, tmp_path):
    with ScanStore(shutil.copy(stocked_store, tmp_path)) as store:
        yield store


@pytest.fixture
def open_tablet():
    """The function that starts the app. It is imported late, so that collecting these tests opens no window."""
    from .tablet import open_tablet

    return open_tablet


@pytest.fixture
def tablet(open_tablet, store):
    with open_tablet(store.path.parent) as tablet:
        yield tablet
