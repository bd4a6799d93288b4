"""The rules of euchre, written once, as compiled kernels over card bitmasks and table records."""
