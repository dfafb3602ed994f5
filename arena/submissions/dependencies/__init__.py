"""Have uv and npm resolve and install bots' packages from the host's own index. No untrusted code runs here."""
