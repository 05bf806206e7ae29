"""The one-page memo: its content, and its Markdown and Word forms. `templates/memo.html` is its HTML form."""
