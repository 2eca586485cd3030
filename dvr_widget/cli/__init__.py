"""The dvr command. It holds no rules: it parses, calls the package, and prints."""
