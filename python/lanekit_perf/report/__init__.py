"""Turns sweeps into one page."""
