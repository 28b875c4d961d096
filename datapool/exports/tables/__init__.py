"""CSV and XLSX: a row for each article with its product, and one for each product that has no article."""
