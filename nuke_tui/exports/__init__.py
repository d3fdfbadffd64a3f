"""A run of any workflow in the formats that other tools and people read. Each is a function of the state."""
