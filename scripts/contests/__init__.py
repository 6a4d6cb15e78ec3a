"""Matches on this machine: one as a job, and many for a comparison or a tournament."""
