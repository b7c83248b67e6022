"""stringr: searching and changing text, with ICU's regular expressions."""
