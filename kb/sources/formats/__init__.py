"""One reader per file format, each from bytes to a document."""
