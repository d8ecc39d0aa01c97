"""Calibrating grades on a site's own assays."""
