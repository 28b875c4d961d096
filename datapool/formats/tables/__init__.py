"""Suppliers' own files, as record sets of named columns."""
