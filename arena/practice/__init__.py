"""Let people play practice games against bots in a browser, on their own computer or on a competition's server."""
