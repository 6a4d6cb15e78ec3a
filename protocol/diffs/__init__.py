"""Views as a snapshot followed by diffs: the encoders and their decoders."""
