"""What is known of each mineral apart from its spectrum. One that is in no group is its own group."""

GROUPS = {
    "amphibole": ("actinolite", "hornblende", "riebeckite", "tremolite"),
    "carbonate": ("ankerite", "calcite", "dolomite", "magnesite", "rhodochrosite", "siderite"),
    "dark mica": ("biotite", "phlogopite", "vermiculite"),
    "epidote": ("clinozoisite", "epidote", "zoisite"),
    "iron oxide": ("goethite", "hematite"),
    "kaolin": ("dickite", "halloysite", "kaolinite", "nacrite"),
    "palygorskite": ("palygorskite", "sepiolite"),
    "serpentine": ("antigorite", "chrysotile", "lizardite", "serpentine"),
    "smectite": ("beidellite", "hectorite", "montmorillonite", "nontronite", "saponite"),
    "sulfate": ("bassanite", "bloedite", "copiapite", "coquimbite", "epsomite", "hexahydrite", "kieserite"),
    "white mica": ("glauconite", "illite", "lepidolite", "muscovite", "paragonite", "phengite"),
    "zeolite": ("analcime", "clinoptilolite", "heulandite", "laumontite", "mordenite", "natrolite", "stilbite"),
}
RARE_EARTHS = "rare earths"
# What can still be said where a band could be that of several groups.
FAMILIES = {
    "clay": ("kaolin", "palygorskite", "smectite", "white mica"),
    "sulfate": ("gypsum", "sulfate"),
}
# Known by the broad bands of their iron.
IRON_MINERALS = ("goethite", "hematite", "olivine", "pyroxene", "siderite")
# Known by the shape of their water bands alone.
WATER_ONLY = ("analcime", "clinoptilolite", "heulandite", "laumontite", "mordenite", "stilbite", "other zeolite")
# Groups and minerals that would send a drill rig, and are rare in ordinary ground.
GUIDES = (
    "alunite", "ammonium illite", "ammonium smectite", "azurite", "beryl", "buddingtonite", "chrysocolla", "cookeite",
    "diaspore", "dickite", "epidote", "malachite", "prehnite", "pyrophyllite", "scapolite", "topaz", "tourmaline",
    "vesuvianite", "zunyite",
)  # fmt: skip
# Each has a look-alike that the model does not know, and that fits its bands as well. Only its group is shown.
LOOK_ALIKES = {"rhodochrosite": "smithsonite", "zoisite": "clinozoisite"}
# The highest confidence in these groups. Trona, damp halite and ice have the broad water bands of a sulfate.
GROUP_CEILINGS = {"sulfate": 0.75}
_GROUP_OF = {mineral: group for group, minerals in GROUPS.items() for mineral in minerals}


def group_of(mineral: str) -> str:
    return _GROUP_OF.get(mineral, mineral)


def is_only_a_group(name: str) -> bool:
    """Whether this is a group's or a family's name and no mineral's: "kaolin" and "clay" are, "serpentine" is not."""
    return name in (*FAMILIES, RARE_EARTHS) or name not in GROUPS.get(name, (name,))


def is_in(mineral: str, group: str) -> bool:
    """Whether the mineral belongs to this group or family: kaolinite is in both "kaolin" and "clay"."""
    return group_of(mineral) in FAMILIES.get(group, (group,))


# The longest wavelength at which each of these has a band of its own. The rest have one beyond 2050 nm.
_LAST_OWN_BAND_NM = {
    "anhydrite": 0,  # what shows is its gypsum or its water
    "hematite": 1100,
    "olivine": 1400,
    "pyroxene": 1400,  # its band near 2000 nm is broader than a narrow sensor's whole range
    **dict.fromkeys(WATER_ONLY, 0),  # glass, opal and fluid inclusions give the same bands
    "beryl": 1800,
    "copiapite": 1400,
    "other sulfate": 1800,
}


def has_own_band(mineral: str, first_nm: float) -> bool:
    """Whether a spectrum that starts at this wavelength can show the mineral."""
    return first_nm <= _LAST_OWN_BAND_NM.get(mineral, first_nm)
