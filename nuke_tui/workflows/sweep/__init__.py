"""The sweep's coordinator: it sets up four workers, runs or watches them, and hands over to the collector."""
