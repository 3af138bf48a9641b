"""From the IR to programs, and from their solutions to answers."""
