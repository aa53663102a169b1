"""Function classes and sampling models, and the facts that they give."""
