"""The checked, frozen form of a spec: all that the front end and the compiler share."""
