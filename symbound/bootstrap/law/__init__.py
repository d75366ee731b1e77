"""The law of d, the number of distinct points in n draws from m."""
