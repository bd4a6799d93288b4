"""The policy network: its inputs, its weights file and its forward pass without torch."""
