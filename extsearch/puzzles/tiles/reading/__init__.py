"""What is particular to reading sliding tiles. `dialect.py` puts it together."""
