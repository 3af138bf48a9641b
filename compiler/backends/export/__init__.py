"""Programs written out for other tools. A new format is a module and an entry in FORMATS."""

from prefdsl.compiler.backends.export.formats import FORMATS, export

__all__ = ["FORMATS", "export"]
