"""The numbers that a run has shown, and what follows from them."""
