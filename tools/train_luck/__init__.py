"""Train the luck model of Le Bouffon du Roi."""
