"""From the text of a spec, and the tables that it names, to the IR or to diagnostics."""
