"""Describing a hole whose contacts are known: its domains, what changes between them, and what to rescan."""
