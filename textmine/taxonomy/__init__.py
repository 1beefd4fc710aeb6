"""Concepts, their hierarchy and their keywords."""
