"""Quell: review and fix until zero."""
