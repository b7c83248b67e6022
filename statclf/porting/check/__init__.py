"""`statclf check`: run a script in R and its port in Python, and compare them. `checking.py` lists the stages."""
