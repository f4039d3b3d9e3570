"""Weak labels for training: trusted `entities`, and `unknown` spans that are neither right nor wrong."""
