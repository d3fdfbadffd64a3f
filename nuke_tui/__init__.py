"""Supervise a multi-agent code audit from the terminal."""
