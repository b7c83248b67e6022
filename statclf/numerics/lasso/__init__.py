"""The elastic net, along a path of penalties."""
