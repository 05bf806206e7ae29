"""Write a twin's answer from its position, and check it against the evidence."""
