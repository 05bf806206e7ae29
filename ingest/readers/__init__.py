"""Readers of file containers: archives, CSV, workbooks and documents."""
