"""What each decline and warning tells the geologist."""

ADVICE = {
    "featureless": (
        "No band to name. This does not mean unaltered: silica, feldspar, anhydrite and sulfides have no band here. "
        "Try a vein, a fracture face or a paler spot."
    ),
    "too_dark": "Too little light came back. Check the lamp, press the probe flat, dry the rock or try a paler spot.",
    "noisy": "Noise hides the bands. Take a new dark and white, hold the probe still and average more readings.",
    "saturated": "The spectrum is cut off or brighter than white. Take a new white, and tilt the rock against glints.",
    "plant": "This looks like a plant, lichen, wood or paper. Scan a clean, dry face.",
    "plastic": "This looks like plastic, paint or oil. Fill the window with rock, clear of the tray and of markings.",
    "not_in_library": "The bands match no mineral that the model knows. Keep a sample for X-ray diffraction.",
    "ambiguous": "No group fits well enough to be named. See the runners-up, and scan another spot.",
}
WARNINGS = {
    "wet": "Looks wet, or holds fluid inclusions. Some indices are withheld; dry the sample and scan again.",
    "plant": "Lichen or plant matter seems to be mixed in. Scan a clean face.",
    "plastic": "Plastic or paint seems to be mixed in. Keep the window clear of the tray.",
    "not_in_library": "Something that the model does not know seems to be mixed in.",
    "sunlit": "Sunlight's noise near 1400, 1900 and beyond 2400 nm was left out.",
    "off_list": "A mineral that is not on the list of candidates seems to be present.",
}
NOTES = {
    "clay": "There is a clay or a mica, but its band is too weak or too plain to tell which.",
    "gypsum": "Anhydrite has no band of its own in this range; gypsum may be its only sign.",
    "iron oxide": "Telling hematite from goethite needs a clear band near 900 nm, in a scan from 480 to 1250 nm.",
    "rare earths": "The bands of rare earths tell neither their mineral nor their grade. Keep a sample for assay.",
    "sulfate": "Hydrated sulfates look alike, and so do other hydrated salts and ice. Keep a sealed sample.",
}
# Why an index is withheld.
WET, NOISY = "the rock is wet", "the band is lost in the noise"
AT_THE_EDGE = "the band runs past the edge of its window"

AMBIGUOUS_NOTE = "There are other bands too, which no group fits well enough. See the runners-up."
WATER_NOTE = "Water bands alone could be those of a zeolite, of glass or of fluid inclusions."
PERCENT_NOTE = "If these values are percentages, divide them by 100: reflectance is a fraction."


def range_advice(wavelength_range: str, needed_low_nm: float, needed_high_nm: float) -> str:
    return f"The scan covers {wavelength_range}. The model needs {needed_low_nm:g}-{needed_high_nm:g} nm, without gaps."


def off_list_advice(group: str) -> str:
    return f"This looks like {group}, which is not on the list of candidates. Widen the list or drop it."


def off_list_note(group: str) -> str:
    return f"Also seen, and not on the list of candidates: {group}."


def crowded_out_note(label: str) -> str:
    return f"Also found, beyond the three that are shown: {label}."


def look_alike_note(mineral: str, other: str) -> str:
    return f"The bands fit {mineral}, but fit {other} as well, which the model does not know."


def no_band_note(minerals: list[str]) -> str:
    return f"No band of their own in the measured range, so they cannot be ruled out: {', '.join(minerals)}."
