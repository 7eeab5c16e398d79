"""From results to CSV and Parquet."""
