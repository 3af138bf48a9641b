"""Ways to give a solver a constraint that it does not know. One module holds one of them."""
