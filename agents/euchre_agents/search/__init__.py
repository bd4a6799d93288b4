"""Players and tools that look ahead by imagining the hidden cards."""
