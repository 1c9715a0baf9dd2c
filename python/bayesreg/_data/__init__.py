"""Turn what users bring into arrays for the core. Every check of their data is made here."""
