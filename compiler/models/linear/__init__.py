"""What `margin` and `rescale` share: the polyhedron of weights, and its point of least norm."""
