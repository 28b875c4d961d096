"""Connections that the pool opens to other people's servers, and the schedules on which it does."""
