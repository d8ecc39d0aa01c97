-- Format 1. Every key is random or a digest of its row, so stores from several handhelds merge without collisions.
-- Arrays are little-endian float64.

CREATE TABLE store (
    origin TEXT NOT NULL,  -- names this store in the scans that it takes
    last_sequence INTEGER NOT NULL  -- kept apart from the scans, so that a number is never given twice
);

CREATE TABLE instruments (
    id TEXT PRIMARY KEY,
    driver TEXT NOT NULL,
    model TEXT NOT NULL,
    serial_number TEXT NOT NULL,
    wavelength_nm BLOB NOT NULL,
    saturation_counts REAL
);

CREATE TABLE readings (
    id TEXT PRIMARY KEY,
    counts BLOB NOT NULL,
    saturated BLOB NOT NULL,  -- one bit per pixel, the first pixel in the highest bit
    exposure_ms REAL,
    averages INTEGER NOT NULL,
    detector_temperature_c REAL,
    temperature_c REAL,
    gain TEXT
);

CREATE TABLE panels (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    knots TEXT NOT NULL  -- JSON
);

CREATE TABLE calibrations (
    id TEXT PRIMARY KEY,
    standard TEXT NOT NULL,
    offset_nm REAL NOT NULL,
    slope REAL NOT NULL,
    pivot_nm REAL NOT NULL,
    fwhm_nm REAL NOT NULL,
    uncertainty_nm REAL NOT NULL,
    residuals_nm TEXT NOT NULL,  -- JSON
    temperature_c REAL
);

CREATE TABLE scans (
    id TEXT PRIMARY KEY,
    origin TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    taken_at TEXT NOT NULL,  -- ISO 8601 in UTC, by a clock that may be wrong: order by sequence
    time_source TEXT,  -- the clock that vouches for the time, or NULL if none does
    simulated INTEGER NOT NULL,
    sample_name TEXT,
    hole TEXT,
    from_m REAL,
    to_m REAL,
    role TEXT NOT NULL,  -- primary, duplicate or standard
    standing TEXT NOT NULL,  -- kept, rescanned or discarded
    note TEXT NOT NULL DEFAULT '',
    tags TEXT NOT NULL DEFAULT '[]',  -- JSON
    confirmed TEXT NOT NULL DEFAULT '[]',  -- JSON: the minerals that the geologist vouches for, strongest first
    conflicts TEXT NOT NULL DEFAULT '{}',  -- JSON: by field, the values that lost to the one shown
    status TEXT NOT NULL DEFAULT 'unanswered',  -- of the newest answer, copied here for searching
    minerals TEXT NOT NULL DEFAULT '[]',  -- likewise, as JSON
    latitude_deg REAL,  -- WGS 84, and NULL without a fix
    longitude_deg REAL,
    altitude_m REAL,
    accuracy_m REAL,
    faults TEXT NOT NULL,  -- JSON
    instrument TEXT NOT NULL REFERENCES instruments,
    sample TEXT NOT NULL REFERENCES readings,
    dark TEXT NOT NULL REFERENCES readings,
    white TEXT NOT NULL REFERENCES readings,
    panel TEXT NOT NULL REFERENCES panels,
    calibration TEXT REFERENCES calibrations
);

-- Not unique: a cloned or restored memory card gives out the same numbers again.
CREATE INDEX scans_in_order ON scans (origin, sequence, id);

CREATE INDEX scans_by_depth ON scans (hole, to_m, from_m, role, standing, simulated) WHERE hole IS NOT NULL;

CREATE INDEX scans_in_conflict ON scans (id) WHERE conflicts != '{}';

CREATE INDEX scans_with_trusted_time ON scans (sequence) WHERE time_source IS NOT NULL;

CREATE TABLE answers (
    id TEXT PRIMARY KEY,
    scan TEXT NOT NULL REFERENCES scans,
    revision INTEGER NOT NULL,
    model TEXT NOT NULL,
    answer TEXT NOT NULL,  -- JSON
    mean_of TEXT NOT NULL  -- JSON: the scans that were averaged, or [] for this scan alone
);

CREATE INDEX answers_by_scan ON answers (scan, revision);

CREATE INDEX answers_for_means ON answers (scan, mean_of) WHERE mean_of != '[]';

CREATE TABLE edits (  -- every change to a scan's labels, whose columns in scans follow from these
    id TEXT PRIMARY KEY,
    scan TEXT NOT NULL REFERENCES scans,
    field TEXT NOT NULL,  -- sample, interval, standing, note, tags or confirmed
    value TEXT NOT NULL,  -- JSON
    previous TEXT NOT NULL,  -- JSON: what the editor saw
    reason TEXT NOT NULL,
    origin TEXT NOT NULL,  -- the store in which it was made
    revision INTEGER NOT NULL,  -- one more than the highest that it supersedes
    supersedes TEXT NOT NULL  -- JSON: ids of edits
);

CREATE INDEX edits_by_scan ON edits (scan, field, revision);

CREATE TABLE wavelength_checks (
    id TEXT PRIMARY KEY,
    origin TEXT NOT NULL,
    sequence INTEGER NOT NULL,  -- counted apart from the scans
    taken_at TEXT NOT NULL,
    time_source TEXT,
    simulated INTEGER NOT NULL,
    instrument TEXT NOT NULL REFERENCES instruments,
    sample TEXT NOT NULL REFERENCES readings,
    dark TEXT NOT NULL REFERENCES readings,
    white TEXT NOT NULL REFERENCES readings,
    panel TEXT NOT NULL REFERENCES panels,
    calibration TEXT NOT NULL REFERENCES calibrations
);

CREATE TABLE changes (  -- the order in which this store came by its records, for syncing
    number INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,  -- scans, answers, edits or wavelength_checks
    record TEXT NOT NULL  -- its id in that table
);

CREATE INDEX changes_that_are_edits ON changes (number) WHERE kind = 'edits';

CREATE TABLE state (  -- local to this store, and never merged
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
);
