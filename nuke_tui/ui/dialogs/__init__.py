"""The screens that open over another. Their keys win over all others."""
