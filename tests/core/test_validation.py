from dataclasses import dataclass
from typing import Annotated

import pytest

from handlens.errors import InputError
from handlens.validation import between, structure


@dataclass(frozen=True)
class Lamp:
    watts: Annotated[float, between(1, 20)]
    with_: tuple[str, ...] = ()


@dataclass(frozen=True)
class Probe:
    lamp: Lamp | None = None
    lit: bool = False


def test_tables_become_dataclasses():
    assert structure({"lamp": {"watts": 5, "with": ["filter"]}}, Probe) == Probe(Lamp(5.0, ("filter",)))


def test_keys_from_a_later_release_can_be_passed_over_at_any_depth():
    assert structure({"lamp": {"watts": 5, "new": 1}, "new": 2}, Probe, ignore_unknown=True) == Probe(Lamp(5.0))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"lit": "no"}, "probe lit must be true or false, not 'no'"),
        ({"lamp": 3}, "probe lamp must be a table, not 3"),
        ({"lamp": {}}, "[lamp] needs watts"),
        ({"lamp": {"wats": 5}}, "[lamp] has no key 'wats'; did you mean watts?"),
        ({"lamp": {"watts": 50}}, "[lamp] watts must be from 1 to 20, not 50.0"),
        ({"lamp": {"watts": True}}, "[lamp] watts must be a number, not True"),
        ({"lamp": {"watts": 5, "with": "filter"}}, "[lamp] with must be a list in [ ], not 'filter'"),
        ([], "probe must be a table, not []"),
    ],
)
def test_a_mistake_is_named_by_its_key_and_cause(table, message):
    with pytest.raises(InputError) as refusal:
        structure(table, Probe, "probe")
    assert str(refusal.value) == message
