"""How a formula behaves as one variable grows."""
