"""Find bots that may be copies, by their code and by their play. Only `stored` writes to the store."""
