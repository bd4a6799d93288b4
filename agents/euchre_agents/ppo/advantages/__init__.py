"""The ways to estimate how much better each move was than the policy's average."""
