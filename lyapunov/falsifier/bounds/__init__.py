"""Each thing that can be claimed, as an inequality whose two sides can be worked out."""
