"""Part D: planning an evaluation."""
