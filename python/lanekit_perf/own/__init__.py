"""Sweeps of kernels that the user has written."""
