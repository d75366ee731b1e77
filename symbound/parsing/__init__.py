"""Text to expression, without running it as code."""
