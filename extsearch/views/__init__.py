"""Text reports, progress, plots and replays."""
