"""The handheld's own commands. They join `handlens` through the entry points in pyproject.toml."""
