"""The building blocks that every screen shares."""
