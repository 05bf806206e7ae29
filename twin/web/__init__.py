"""The local dashboard: a Flask application with background jobs and a page cache."""
