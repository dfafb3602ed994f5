"""Print the results of each command.

A view imports the engine, so a command imports its view only when it runs.
"""
