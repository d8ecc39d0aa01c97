"""Finding contacts: from spectra to a `ContactSearch`. Nothing here knows a mineral."""
