"""Building a run from settings, and seeing it to its end. The screen and the headless printer both use this."""
