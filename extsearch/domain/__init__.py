"""What a puzzle provides to the engine."""
