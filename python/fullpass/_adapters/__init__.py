"""Batches for training frameworks. Each module imports its framework, so is imported late."""
