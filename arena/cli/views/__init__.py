"""What each command prints. A view imports the engine, so a command imports its view only when it runs."""
