"""Live state and its indexes. The only writer: every write yields a change record."""
