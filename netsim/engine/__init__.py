"""The simulator core: actors, rounds and mail. It does no file or terminal I/O."""
