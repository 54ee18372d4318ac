"""What release 0.2.0 did, for the stores that it wrote."""
