"""Find bots that may be copies, by their code and by their play. This package never writes to the store."""
