"""Several servers on one PostgreSQL database. Its transactions are their only coordination."""
