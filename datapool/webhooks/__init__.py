"""Webhooks: the change feed, pushed. Each is a cursor that moves when its receiver has taken a batch."""
