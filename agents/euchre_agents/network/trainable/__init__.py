"""The torch side of a policy: the networks that learn, and what they are called with."""
