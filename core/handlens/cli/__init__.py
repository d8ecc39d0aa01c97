"""The `handlens` command, and what the other programs' commands share with it."""
