"""The public Python interface, which the command line is built on too."""
