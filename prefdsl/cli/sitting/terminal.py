"""What a sitting shows, and the replies that it waits for."""

import sys
from collections.abc import Collection, Iterable

from prefdsl.cli.output import Output
from prefdsl.render.blocks import Block

SKIP, UNDO, QUIT = "s", "u", "q"


class Terminal:
    def __init__(self, output: Output) -> None:
        self.output = output

    def show(self, blocks: Iterable[Block]) -> None:
        print()
        self.output.show(blocks)

    def line(self, prompt: str) -> str:
        """The end of the input means quit."""
        print(prompt, end="", flush=True)
        line = sys.stdin.readline()
        if not (line and sys.stdin.isatty()):
            print()  # No echo has ended the prompt's line.
        return line.strip().lower().replace("~", "=") if line else QUIT

    def choice(self, prompt: str, choices: Collection[str]) -> str:
        """One can always quit."""
        while (reply := self.line(prompt)) not in (*choices, QUIT):
            pass
        return reply

    def agrees(self, question: str) -> bool:
        return self.choice(f"{question} y or n? ", ("y", "n", "yes", "no")).startswith("y")
