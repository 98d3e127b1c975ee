"""What students get. Holds no answer and imports nothing else from `graders`."""
