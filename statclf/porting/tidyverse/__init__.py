"""How the porter writes the calls of the tidyverse. Every module here is loaded, and registers its translations."""
