"""Real servers on loopback, each in a temporary folder and on a port of its own. `.ci/run` installs the programs.

Fixtures, which conftest.py offers to every test: `postgres`, `mariadb` and `redis_server` last for the session and
have `url`, `port`, `stop()`, `start()`, `restart()` and `stopped()`. `postgres_url` and `mariadb_url` are empty
databases, `redis_url` is an emptied Redis, and `nginx(config)` starts one for the test.
"""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest

PASSWORD = "not-a-s3cret"
_TOOLS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "youju-ci"
_TOOLS_FOR_ALL = Path("/var/cache/youju-ci")
"""Where root installs what another user must run."""
_IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
_START_SECONDS = 90


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _program(name, folder):
    found = shutil.which(name, path=_TOOLS / folder) or shutil.which(name)
    if not found:
        pytest.skip(f"{name} is not on PATH or in {_TOOLS / folder}; .ci/run installs it")
    return Path(found).resolve()


class Server:
    """A subclass gives `_set_up`, which returns the command, and `_probe`, which raises until the server answers."""

    _stop_signal = signal.SIGTERM

    def __init__(self):
        self.port = free_port()
        self._process = None
        self._options = {}

    def __enter__(self):
        # Not pytest's folder, which only its owner can enter.
        self.folder = Path(tempfile.mkdtemp(prefix="youju-server-"))
        try:
            self._command = [str(word) for word in self._set_up()]
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        if self._process:
            return
        log = self.folder / "server.log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd=self.folder, **self._options
            )
        deadline = time.monotonic() + _START_SECONDS
        while True:
            try:
                self._probe()
                return
            except Exception as error:
                if self._process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{self._command[0]} did not start:\n{log.read_text('utf-8')}") from error
                time.sleep(0.05)

    def stop(self):
        process, self._process = self._process, None
        if process:
            process.send_signal(self._stop_signal)
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def restart(self):
        self.stop()
        self.start()

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def _run(self, *command, script=b""):
        done = subprocess.run(command, input=script, capture_output=True, cwd=self.folder, check=False, **self._options)
        assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")

    def _probe(self):
        socket.create_connection(("127.0.0.1", self.port), timeout=1).close()


class SqlServer(Server):
    def new_database(self):
        """Its URL, with the user `youju`, who may do anything."""
        name = f"test_{uuid.uuid4().hex[:12]}"
        self.execute(f"CREATE DATABASE {name}")
        return f"{self.url.rpartition('/')[0]}/{name}"

    def _probe(self):
        self.execute("SELECT 1")


class Postgres(SqlServer):
    _stop_signal = signal.SIGINT  # the fast shutdown, which does not wait for clients

    @property
    def url(self):
        return f"postgresql://youju:{PASSWORD}@127.0.0.1:{self.port}/postgres"

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url, autocommit=True, connect_timeout=5) as connection:
            connection.execute(statement)

    def new_schema(self):
        """A URL that leads to an empty schema, which costs far less than a database."""
        name = f"test_{uuid.uuid4().hex[:12]}"
        self.execute(f"CREATE SCHEMA {name}")
        return f"{self.url}?options=-csearch_path%3D{name}"

    def _set_up(self):
        programs = _program("initdb", (_TOOLS_FOR_ALL if _IS_ROOT else _TOOLS) / "postgresql/bin").parent
        if _IS_ROOT:
            self._hand_over()
        (self.folder / "password").write_text(PASSWORD, encoding="utf-8")
        (self.folder / "password").chmod(0o644)
        choices = "-U youju --pwfile password --auth scram-sha-256 -E UTF8 --locale C --no-sync -D data"
        self._run(programs / "initdb", *choices.split())
        settings = "listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "shared_buffers=16MB"
        return [programs / "postgres", "-D", "data", "-p", self.port, *(f"--{each}" for each in settings)]

    def _hand_over(self):
        """PostgreSQL refuses to run as root. It runs as nobody."""
        import pwd

        nobody = pwd.getpwnam("nobody")
        os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        self._options = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class MariaDb(SqlServer):
    @property
    def url(self):
        return f"mysql://youju:{PASSWORD}@127.0.0.1:{self.port}/mysql"

    def execute(self, statement):
        import pymysql

        with closing(pymysql.connect(host="127.0.0.1", port=self.port, user="youju", password=PASSWORD)) as connection:
            connection.query(statement)

    def _set_up(self):
        program = _program("mariadbd", "mariadb/usr/sbin")
        base = program.parent.parent
        if program.is_relative_to(_TOOLS.resolve()):
            libraries = {str(library.parent) for library in base.parent.rglob("lib*.so.*")}
            self._options = {"env": os.environ | {"LD_LIBRARY_PATH": os.pathsep.join(libraries)}}
        tables = next((base / "share").glob("m*/m*_system_tables.sql"))
        (self.folder / "data").mkdir()
        command = [
            *(program, "--no-defaults", f"--basedir={base}", f"--lc-messages-dir={tables.parent}"),
            *(f"--datadir={self.folder / 'data'}", f"--socket={self.folder / 'socket'}", f"--tmpdir={self.folder}"),
            *("--innodb-log-file-size=4M", "--innodb-buffer-pool-size=16M", "--innodb-use-native-aio=0"),
            *("--character-set-server=utf8mb4", *(["--user=root"] if _IS_ROOT else [])),
        ]
        self._run(*command, "--bootstrap", script=b"CREATE DATABASE mysql;\nUSE mysql;\n" + tables.read_bytes())
        grant = self.folder / "grant.sql"
        grant.write_text(f"GRANT ALL ON *.* TO youju@'%' IDENTIFIED BY '{PASSWORD}' WITH GRANT OPTION;\n", "utf-8")
        listening = "--bind-address=127.0.0.1", f"--port={self.port}", "--skip-name-resolve"
        return [*command, *listening, f"--init-file={grant}"]


class Redis(Server):
    @property
    def url(self):
        return f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"

    def client(self):
        import redis

        return redis.Redis.from_url(self.url)

    def _set_up(self):
        program = _program("redis-server", "redis/bin")
        return [program, "--bind", "127.0.0.1", "--port", self.port, "--requirepass", PASSWORD, "--save", ""]


class Nginx(Server):
    """`config` is what stands inside `http { }`, or a function of the port that gives it. `{port}` is filled in."""

    def __init__(self, config):
        super().__init__()
        self._config = config(self.port) if callable(config) else config.replace("{port}", str(self.port))
        self.url = f"http://127.0.0.1:{self.port}"

    def _set_up(self):
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        folders = "".join(f"{kind}_temp_path {self.folder / kind};\n" for kind in kinds)
        user = "user root;\n" if _IS_ROOT else ""  # one process, which keeps its user; the default group may not exist
        (self.folder / "nginx.conf").write_text(
            f"{user}daemon off;\nmaster_process off;\npid nginx.pid;\nerror_log stderr;\nevents {{}}\n"
            f"http {{\naccess_log off;\n{folders}{self._config}\n}}\n",
            encoding="utf-8",
        )
        return [_program("nginx", "nginx/bin"), "-p", self.folder, "-e", "stderr", "-c", self.folder / "nginx.conf"]


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with MariaDb() as server:
        yield server


@pytest.fixture(scope="session")
def redis_server():
    with Redis() as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgres"])
def new_store_url(request, tmp_path):
    """Makes the `store.url` of an empty ledger. A test that uses it runs once on each kind of database."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_schema
    return lambda: f"sqlite:///{tmp_path / uuid.uuid4().hex / 'youju.db'}"


@pytest.fixture
def mariadb_url(mariadb):
    return mariadb.new_database()


@pytest.fixture
def redis_url(redis_server):
    with redis_server.client() as client:
        client.flushall()
    return redis_server.url


@pytest.fixture
def nginx():
    with ExitStack() as running:
        yield lambda config: running.enter_context(Nginx(config))
