"""Better output without retraining: refined dictionaries, and a vote among runs."""
