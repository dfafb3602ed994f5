"""Calls into Windows. Only `command_lines` loads elsewhere."""
