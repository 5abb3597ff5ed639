"""The side of gridlens that runs in the user's Python: it drives Numba's and Triton's own compilers."""
