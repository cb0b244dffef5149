"""The `netsim` command. Each subcommand imports what it needs only when it runs."""

from netsim.cli.app import main

__all__ = ["main"]
