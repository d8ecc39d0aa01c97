import re
from dataclasses import fields

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens.errors import InputError
from handlens_device.settings.paths import COMMENTED_DEFAULTS
from handlens_device.settings.reading import parse_settings, read_settings
from handlens_device.settings.sections import Settings

KEYS = [(name, key.name) for name, section in vars(Settings()).items() if name != "plugin" for key in fields(section)]
COMMENTED = COMMENTED_DEFAULTS.read_text()


def test_the_commented_file_holds_the_defaults_and_every_key():
    assert read_settings(COMMENTED_DEFAULTS) == Settings()
    assert [key for _, key in KEYS if not re.search(f"^(# )?{key} = ", COMMENTED, re.MULTILINE)] == []


def test_its_examples_are_valid():
    settings = parse_settings(re.sub(r"^# (?=\w+ = |\[)", "", COMMENTED, flags=re.MULTILINE))
    assert (settings.white_panel.knots[0], settings.pins.lamp) == ((1300, 0.95), 27)
    assert set(settings.driver_options()) == {
        "timeout_s",
        "verify_checksums",
        "coefficients",
        "saturation_counts",
        "time_unit",
    }


@pytest.mark.parametrize(
    ("text", "pin"),
    [
        ("", 27),
        ("pins.lamp = 4", 4),
        ("pins.led = 27", None),
        ("instrument.usual_lamp_pin = false", None),
        ("instrument.driver = 'nirone'", None),
        ("instrument.simulated = true", None),
        ("instrument = { driver = 'nirquest', port = 'usb' }", 27),
    ],
)
def test_an_instrument_without_a_lamp_gets_the_usual_pin_if_that_is_free(text, pin):
    assert parse_settings(text).lamp_pin() == pin


def test_a_file_from_windows_is_read_and_its_paths_start_beside_it(tmp_path):
    (tmp_path / "a.toml").write_bytes(b'\xef\xbb\xbf[storage]\r\ndata_folder = "data"\r\n')
    assert read_settings(tmp_path / "a.toml").storage.data_folder == tmp_path / "data"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[instrument]\nprot = 'x'", r"\[instrument\] has no key 'prot'; did you mean port\?"),
        ("[instrumnet]", "did you mean instrument"),
        ("[gps]\nwarm_up_s = 5", r"belongs under \[measurement\]"),
        ("driver = 'asd'", r"outside any section; it belongs under \[instrument\]"),
        ("[instrument]\ndriver = 'acme'", "choose from optosky"),
        ("[instrument]\ndriver = 'nirquest'", 'set port = "usb"'),
        ("[instrument]\nsimulated = 'no'", "true or false"),
        ('[instrument]\nport = "C:\\temp"', "backslash"),
        ("[measurement]\nsample_averages = true", "a whole number"),
        ("[measurement]\nwarm_up_s = nan", "must be a number"),
        ("[logging]\ninterval_m = 0", "from 0.01"),
        ("[logging]\ninterval_m = 0,5", "line 2"),
        ("[logging]\nstandards = ['=1+1']", "cannot be a name"),
        ("[pins]\nled = 17", "led and trigger both use GPIO 17"),
        ("[pins]\nlamp = 10", "SPI"),
        ("[display]\ncontroller = 'ili9431'", "one of 'ili9341'"),
        ("[optosky]\ncoefficients = [1, 2]", "list of 4"),
        ("[white_panel]\nname = 'tile'", "needs knots"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_settings(text)


@given(
    st.sampled_from(KEYS), st.sampled_from(["-1", "0", "inf", "1e99", "9" * 400, "''", "[]", "[[]]", "{}", "12:00:00"])
)
def test_any_value_is_taken_or_refused_in_one_line(place, value):
    try:
        outcome = repr(parse_settings("[{}]\n{} = {}".format(*place, value)))
    except InputError as error:
        outcome = str(error)
    assert place[0] in outcome
    assert "\n" not in outcome
