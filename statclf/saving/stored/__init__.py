"""The records that a saved file may hold, and the class in the code that each one stands for."""
