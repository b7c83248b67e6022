"""R scripts to Python. This layer reads the public functions' signatures, and fits nothing."""
