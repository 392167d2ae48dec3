"""Reads machine code: its resources, its hottest loop, and the bounds on its speed."""
