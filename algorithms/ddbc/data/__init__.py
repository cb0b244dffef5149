"""From the sites' tables to points, whoever does the work: plan, keys, join, roles and grid."""
