"""Which entity a name stands for. It is never guessed."""
