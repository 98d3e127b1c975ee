"""What an exercise and a key are made of."""
