"""Base R's everyday vocabulary, which `statclf.r` exports. Each verb reads its arguments as `Cells`."""
