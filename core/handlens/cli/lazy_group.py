"""A group that imports a subcommand's module only when it is called, so that each starts quickly."""

from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

import click

from handlens.cli.guards import CommandGroup


class LazyGroup(CommandGroup):
    """A group whose `homes` map subcommands to "module:function" here. Entry points in `plugins` add others."""

    def __init__(self, *arguments: Any, homes: dict[str, str], plugins: str = "", **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._homes, self._plugins = {name: f"{__package__}.{home}" for name, home in homes.items()}, plugins

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *self._homes, *self._added()})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        home = self._homes.get(cmd_name) or self._added().get(cmd_name)
        return resolve_name(home) if home else None

    def _added(self) -> dict[str, str]:
        return {point.name: point.value for point in entry_points(group=self._plugins)}
