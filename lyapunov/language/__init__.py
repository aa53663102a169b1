"""What a user writes: declarations, an update against one oracle, numbers and files."""
