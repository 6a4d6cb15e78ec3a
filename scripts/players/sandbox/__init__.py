"""Running other people's bots under bubblewrap. docs/organisers/sandbox.md says what it stops."""
