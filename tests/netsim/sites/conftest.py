import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

PASSWORD = "s3cr@t/w0rd"


class Server(NamedTuple):
    port: int
    password: str

    def url(self, password=None):
        return (
            f"postgresql://owner{f':{password}' if password else ''}@127.0.0.1:{self.port}/postgres"
        )

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url(), password=self.password) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None


@pytest.fixture(scope="session")
def postgres(require):
    """A server of our own on loopback. Its user may write, so only netsim stands in the way."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    control = require(shutil.which("pg_ctl") or (debian and debian[-1]), "PostgreSQL")
    # PostgreSQL refuses to run as root.
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)

        def pg_ctl(*arguments):
            command = [control, *arguments, "--pgdata=data", "--silent"]
            subprocess.run(command, cwd=folder, user=user, check=True, timeout=120)

        pg_ctl("init", "-o", "-U owner --pwfile=password -A scram-sha-256 -E UTF8 --no-locale -N")
        options = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c timezone=Asia/Tokyo -F"
        pg_ctl("start", "--log=log", "-o", options)
        try:
            yield Server(port, PASSWORD)
        finally:
            pg_ctl("stop", "--mode=immediate")
