"""What the readers and writers of boards share."""
