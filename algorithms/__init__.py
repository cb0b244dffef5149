"""The protocols that ship with netsim, and their domain knowledge."""
