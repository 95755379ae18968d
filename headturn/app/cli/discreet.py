"""Usage errors quote the argument that was not understood, which may be an address with its password."""

import re
from typing import Any

import typer
from typer.core import TyperGroup

_MAY_HOLD_A_PASSWORD = re.compile(r"://|:.*@", re.S)


class Discreet(TyperGroup):
    """A group of commands whose usage errors repeat no address."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        self._addresses = list(filter(_MAY_HOLD_A_PASSWORD.search, args))
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            for address in self._addresses:
                error.message = error.message.replace(repr(address), "ADDRESS").replace(address, "ADDRESS")
            raise
