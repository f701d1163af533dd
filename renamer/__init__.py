"""Rule-driven renames across C++, CUDA and Python."""
