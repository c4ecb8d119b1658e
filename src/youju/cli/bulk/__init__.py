"""What lets a batch be large: streamed rows, other processes to answer them, and an output that can be resumed."""
