"""What changed between two versions of a spec: its inputs, and then its conclusions."""
