"""R scripts to Python, in stages that `port.py` lists. This layer reads the functions' records, and fits nothing."""
