"""Print each requirement of the package and its extras, pinned to its lower bound."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
wanted = [*project["dependencies"], *extras["plot"], *extras["xlsx"], *extras["lsp"]]
print(*(requirement.replace(">=", "==") for requirement in wanted))
