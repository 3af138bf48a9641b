"""`prefdsl lsp`."""

from typing import Annotated

import typer

from prefdsl.ir.extras import needs_extra


def lsp(
    stdio: Annotated[
        bool, typer.Option("--stdio", help="Changes nothing; some editors always pass it.")
    ] = False,
) -> int:
    """Serve an editor over standard input and output."""
    with needs_extra("lsp", "the language server"):
        from prefdsl.lsp.server import serve
    serve()
    return 0
