"""The interaction model: a graph of variables whose attention explains each prediction."""
