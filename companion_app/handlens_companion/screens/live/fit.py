"""How Live fits a window."""

from kivy.core.window import Window
from kivy.metrics import dp

from handlens_companion.screens.base import landscape


def cramped() -> bool:
    """Whether the window is too small for a 7-inch tablet's layout, either way up."""
    return bool(Window.width < dp(860) and Window.height < dp(900))


def side_by_side() -> bool:
    """Whether the controls stand beside the newest scan, and not below it."""
    return landscape() or cramped()
