"""Grades estimated from a spectrum, by a calibration on a site's own assays."""
