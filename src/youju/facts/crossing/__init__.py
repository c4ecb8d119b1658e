"""Cross-checking: whether separate sources agree, and how many of them are independent."""
