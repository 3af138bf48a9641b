"""`Program`, its reformulations, the solvers and the exports."""
