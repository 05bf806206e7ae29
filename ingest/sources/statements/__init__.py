"""Sources of posts, speeches and press releases."""
