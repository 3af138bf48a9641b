"""What a sitting shows, and the replies that it waits for."""

import sys
from collections.abc import Collection, Iterable

from prefdsl.cli.output import Output
from prefdsl.render.blocks import Block, Sentence, Tone

SKIP, UNDO, QUIT = "s", "u", "q"
_AGREEMENTS = {"y": True, "yes": True, "n": False, "no": False}


class Terminal:
    def __init__(self, output: Output) -> None:
        self.output = output

    def show(self, blocks: Iterable[Block]) -> None:
        print()
        self.output.show(blocks)

    def say(self, text: str, tone: Tone = "plain") -> None:
        self.show([Sentence(text, tone)])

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

    def agrees(self, question: str) -> bool | None:
        """None to quit."""
        return _AGREEMENTS.get(self.choice(f"{question}, y or n? ", _AGREEMENTS))
