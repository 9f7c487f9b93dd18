"""Every numba kernel. The rooms above pass arrays in, and hold no compiled code of their own."""
