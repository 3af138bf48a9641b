"""An interior-point method that uses the structure of the UTA programs."""
