"""What the readers and writers of boards share. `reader.py` lists the steps of reading."""
