"""Learning platforms: their downloads in, and their grade sheets and feedback zips out."""
