"""Names that cross between C++, CUDA and Python."""
