"""An interior-point method for problems with few parameters and many statements."""
