"""The audit: preflight, recon, waves until they run dry, a fix spec. It never edits the source."""
