"""`find_many`: many questions on one set of functions, with a program for few of them."""
