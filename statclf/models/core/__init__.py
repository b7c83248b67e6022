"""What every model shares: its call, its fit, and the interface that the layers above use."""
