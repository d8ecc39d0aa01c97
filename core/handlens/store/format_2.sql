-- What format 2 adds to format 1. Every table but `changes` also ends in a column `seal`: see seals.py.
ALTER TABLE store ADD COLUMN format INTEGER;

-- The name that a hole goes by here. It differs from `hole` while several stores use that name for different holes.
ALTER TABLE scans ADD COLUMN shown_hole TEXT;
DROP INDEX scans_by_depth;
CREATE INDEX scans_by_depth ON scans (shown_hole, to_m, from_m, role, standing, simulated) WHERE shown_hole IS NOT NULL;
CREATE INDEX scans_by_part ON scans (hole, origin, simulated) WHERE hole IS NOT NULL;
DROP INDEX changes_that_are_edits;
CREATE INDEX edits_of_holes ON edits (field) WHERE field GLOB 'hole_*';

-- Second copies of the parts that scans share, or one bad page would cost every scan that uses them.
CREATE TABLE spare_instruments AS SELECT * FROM instruments LIMIT 0;
CREATE TABLE spare_readings AS SELECT * FROM readings LIMIT 0;
CREATE TABLE spare_panels AS SELECT * FROM panels LIMIT 0;
CREATE TABLE spare_calibrations AS SELECT * FROM calibrations LIMIT 0;
CREATE UNIQUE INDEX spare_instruments_by_id ON spare_instruments (id);
CREATE UNIQUE INDEX spare_readings_by_id ON spare_readings (id);
CREATE UNIQUE INDEX spare_panels_by_id ON spare_panels (id);
CREATE UNIQUE INDEX spare_calibrations_by_id ON spare_calibrations (id);

CREATE TABLE waiting (  -- sound records that lost their scan or a reading to damage, until another store brings that
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,  -- its table
    record TEXT NOT NULL  -- JSON
);
