"""The screens, and the printer that stands in for them where there is no terminal."""
