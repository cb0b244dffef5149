"""Sites: the tables, in files or databases, that a protocol's actors hold."""

from netsim.sites.layout import Sites, load_sites
from netsim.sites.passwords import hide_passwords
from netsim.sites.site import Site

__all__ = ["Site", "Sites", "hide_passwords", "load_sites"]
