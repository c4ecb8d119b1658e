"""What Youju keeps between runs."""
