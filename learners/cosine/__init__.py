"""Cosine-amplitude thresholding."""
