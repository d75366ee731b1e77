"""What can be known of an algorithm or a loss, and how one fact follows from others."""
