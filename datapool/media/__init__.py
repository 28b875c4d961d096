"""Suppliers' pictures and documents: kept once by content, and made small for pages."""
