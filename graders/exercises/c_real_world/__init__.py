"""Part C: reading scores for the people who depend on them."""
