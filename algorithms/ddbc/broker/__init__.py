"""The default exchange: a broker joins hashed keys and clusters a rotated, shuffled point cloud."""

from algorithms.ddbc.broker.actors import Broker, BrokerSite, Planner

__all__ = ["Broker", "BrokerSite", "Planner"]
