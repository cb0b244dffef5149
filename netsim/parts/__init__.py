"""Reusable parts of protocols, built on the public actor API."""

from netsim.parts.calls import Call, Calls, Reply, Request, notify, request, serve
from netsim.parts.echo import span
from netsim.parts.fixed_point import FixedPoint
from netsim.parts.lockstep import Stamped, exchange, expect, wait_until
from netsim.parts.masks import Masks, share_masks
from netsim.parts.tree import PATIENCE, Tree

__all__ = [
    "PATIENCE",
    "Call",
    "Calls",
    "FixedPoint",
    "Masks",
    "Reply",
    "Request",
    "Stamped",
    "Tree",
    "exchange",
    "expect",
    "notify",
    "request",
    "serve",
    "share_masks",
    "span",
    "wait_until",
]
