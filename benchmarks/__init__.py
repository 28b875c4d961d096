"""The pool beside its peer: `make benchmark`."""
