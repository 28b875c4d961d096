"""The checks, a module a family. Importing a module enters its checks in the catalogue."""

from datapool.validators import fields, identifiers, master, package, prices, structure

__all__ = ["fields", "identifiers", "master", "package", "prices", "structure"]
