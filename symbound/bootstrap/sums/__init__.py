"""The bagging sum E[d*rate(d)]/m: closed forms, enclosures, floats and approximations."""
