"""Who signs which bills, and whether as an original cosponsor or later."""
