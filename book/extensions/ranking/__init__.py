"""The second paper: UtSNEFS, which ranks features without labels."""
