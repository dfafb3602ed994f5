"""Store results, compute ratings from them, and provide `arena.load`."""
