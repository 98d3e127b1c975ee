"""What course staff decide beyond one answer, for the marking page and the command line alike."""
