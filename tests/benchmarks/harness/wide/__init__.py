"""The parts of wide.py."""
