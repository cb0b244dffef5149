"""Textbook protocols, each short enough to copy as the start of your own."""
