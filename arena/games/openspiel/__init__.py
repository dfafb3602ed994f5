"""Play the games of OpenSpiel, as `game: openspiel:NAME`. See docs/reference/openspiel.md."""
