"""What a training table's values say about its columns."""
