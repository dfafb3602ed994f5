"""Finds bots that may be copies, in their code and in their play. It reads a store, and never writes to one."""
