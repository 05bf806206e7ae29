"""Text normalisation, date parsing, and the extraction of a member's own words."""
