"""`explain`: what a bot's stored games say of how it plays."""
