"""What CUDA adds to C++."""
