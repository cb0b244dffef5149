"""Digests of what a run depends on, by which a resumed sweep notices a change."""

import hashlib
import json
import sys
from inspect import getfile
from pathlib import Path
from typing import Any

from netsim.runs.folder import fingerprint
from netsim.scenario import Scenario
from netsim.sites.source import POSTGRESQL


class Inputs:
    """Each file or table is read once, however many settings name it."""

    def __init__(self) -> None:
        self.digests: dict[str, str] = {}
        self._of_sites: dict[str, list[str]] = {}

    def identify(self, scenario: Scenario, resolved: dict[str, Any], versions: object) -> str:
        """Data files count by content, so that moving them all elsewhere changes nothing."""
        text = json.dumps(resolved | {"seed": None, "log": None}, sort_keys=True)
        for path in scenario.data_files:
            text = text.replace(json.dumps(str(path)), self._of_file(path))
        code = [
            *map(self._of_file, scenario.code_files.values()),
            *map(self._of_package, _installed_packages(scenario)),
        ]
        parts = [text, versions, *code, self._of_servers(scenario, resolved)]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]

    def _of_file(self, path: Path) -> str:
        if str(path) not in self.digests:
            self.digests[str(path)] = fingerprint(path)["sha256"]
        return self.digests[str(path)]

    def _of_package(self, name: str) -> str:
        """A package under development changes without a new version."""
        key, package = f"the code of package {name}", sys.modules[name]
        if key not in self.digests:
            folders = map(Path, getattr(package, "__path__", ()))
            files = [file for folder in folders for file in sorted(folder.rglob("*.py"))]
            sources = map(Path.read_bytes, filter(Path.is_file, files or [Path(getfile(package))]))
            self.digests[key] = hashlib.sha256(b"\0".join(sources)).hexdigest()
        return self.digests[key]

    def _of_servers(self, scenario: Scenario, resolved: dict[str, Any]) -> list[str]:
        sites, key = scenario.settings.sites, json.dumps(resolved.get("sites"))
        if sites is None or not POSTGRESQL.search(key):
            return []
        if key not in self._of_sites:
            # A site's own digest keys the log's secrets, so only a hash of it may be stored.
            digests = {
                f"the table of site {site.name}": hashlib.sha256(site.content_digest()).hexdigest()
                for site in sites.build(0)
            }
            self.digests |= digests
            self._of_sites[key] = list(digests.values())
        return self._of_sites[key]


def _installed_packages(scenario: Scenario) -> list[str]:
    """Where the protocol, its actor and their bases come from, but for netsim and users' files."""
    kinds = scenario.protocol, getattr(scenario.protocol, "actor", scenario.protocol)
    names = {base.__module__.partition(".")[0] for kind in kinds for base in kind.__mro__}
    own = set(map(str, scenario.code_files.values()))
    return sorted(
        name
        for name in names - {"netsim", *sys.stdlib_module_names}
        if name in sys.modules and getattr(sys.modules[name], "__file__", None) not in own
    )
