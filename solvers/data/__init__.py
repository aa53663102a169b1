"""From a user's file, arrays or data frame to features and a target, with notes on everything done to them."""
