"""Reusable parts of protocols, built on the public actor API.

Their message types are public too, so that an audit can read them.
"""

from netsim.parts.calls import Call, Calls, Reply, Request, notify, request, serve
from netsim.parts.echo import Echo, Ready, Wave, span
from netsim.parts.fixed_point import FixedPoint
from netsim.parts.lockstep import Stamped, exchange, expect, wait_until
from netsim.parts.masks import WIDE, Masks, Seed, share_masks
from netsim.parts.tree import PATIENCE, Down, Tree, Up

__all__ = [
    "PATIENCE",
    "WIDE",
    "Call",
    "Calls",
    "Down",
    "Echo",
    "FixedPoint",
    "Masks",
    "Ready",
    "Reply",
    "Request",
    "Seed",
    "Stamped",
    "Tree",
    "Up",
    "Wave",
    "exchange",
    "expect",
    "notify",
    "request",
    "serve",
    "share_masks",
    "span",
    "wait_until",
]
