"""Simulated runs, strips and cards with their truth, for the demo and the tests."""
