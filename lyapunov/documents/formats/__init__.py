"""Markdown, HTML and LaTeX. Each escapes all plain text, whoever wrote it."""
