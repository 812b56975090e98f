"""One parser per syntax, each from text to blocks with exact offsets."""
