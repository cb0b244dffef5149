"""Three ways to find the Fiedler vector, whose signs cut a group in two."""
