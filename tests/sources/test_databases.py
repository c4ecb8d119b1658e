import json
import sqlite3
import threading
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy
from servers import PASSWORD, free_port

from youju import Youju
from youju.config import SourceConfig
from youju.errors import UnavailableError
from youju.sources.database import source as database_source
from youju.sources.database.address import parse_address
from youju.sources.database.connection import read_only
from youju.sources.database.source import DatabaseSource

SHOP = (
    "CREATE TABLE products (id INT PRIMARY KEY, name VARCHAR(40), price DECIMAL(12,2), released DATE, note TEXT)",
    "INSERT INTO products VALUES (17, 'Falcon kettle', 1299.55, '2024-03-05', NULL)",
    "INSERT INTO products VALUES (18, 'Heron toaster', 340.25, '2023-11-20', '100% steel')",
    "INSERT INTO products VALUES (19, '青云电饭煲', 459.75, '2022-06-01', '整机保修三年')",
)
TRUE = "The price of the Falcon kettle is 1299.55."
ENDLESS = {
    "postgresql": "SELECT pg_sleep(60)",
    "mysql": "SELECT COUNT(*) FROM seq_1_to_100000000000 WHERE seq % 7 = 9",
    "sqlite": "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n",
}


class Database:
    def __init__(self, url):
        self.url = url
        self.kind = url.partition(":")[0]
        driven = url.replace("postgresql:", "postgresql+psycopg:").replace("mysql:", "mysql+pymysql:")
        self._engine = sqlalchemy.create_engine(driven, poolclass=sqlalchemy.NullPool)
        self.run(*SHOP)

    def run(self, *statements):
        with self._engine.begin() as connection:
            for statement in statements:
                result = connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
            return result.scalar() if result.returns_rows else None


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / '商店 1.db'}"


@pytest.fixture(params=["sqlite_url", "postgres_url", "mariadb_url"])
def database(request):
    return Database(request.getfixturevalue(request.param))


@pytest.fixture
def shop(sqlite_url):
    return Database(sqlite_url)


@pytest.fixture
def configure(config_dir):
    def write(url, **settings):
        settings = settings if "queries" in settings else {"tables": ["products"]} | settings
        sources = [{"name": "shop", "type": "database", "url": url, **settings}]
        (config_dir / "config.yaml").write_text(json.dumps({"knowledge_sources": sources}), encoding="utf-8")

    return write


@pytest.fixture
def check(youju):
    return lambda statement: json.loads(youju("check", statement, "--speed", "fast", "--json").out)


def opened(url, folder, **settings):
    settings = settings if "queries" in settings else {"tables": ["products"]} | settings
    return closing(DatabaseSource(SourceConfig(name="shop", type="database", url=url, **settings), folder))


def quotes(source, literal):
    return {chunk.path: chunk.segments[-1].quote for chunk in source.snapshot().containing(literal, 10)}


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def statements_sent():
    sent = []

    def note(_connection, _cursor, statement, parameters, *_):
        sent.append((threading.current_thread(), f"{statement} {parameters}"))

    sqlalchemy.event.listen(sqlalchemy.Engine, "before_cursor_execute", note)
    try:
        yield sent
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "before_cursor_execute", note)


def test_a_claim_is_checked_against_the_row_it_is_about(database, configure, check):
    configure(database.url)
    for statement, verdict, path in [
        (TRUE, "supported", "products[id=17]"),
        ("The price of the Falcon kettle is 340.25.", "contradicted", "products[id=17]"),
        ("The Heron toaster was released on November 20, 2023.", "supported", "products[id=18]"),
        ("青云电饭煲整机保修三年。", "supported", "products[id=19]"),
    ]:
        report = check(statement)
        cited = report["propositions"][0]["citations"][0]
        assert (report["assessment"], cited["source"], cited["path"]) == (verdict, "shop", path)
        assert not report["conflict_detected"]


def test_rows_read_the_same_from_every_database(database, tmp_path):
    query = {"name": "steel", "sql": "SELECT note, name FROM products WHERE note LIKE '100%';", "key": "NAME"}
    with opened(database.url, tmp_path, tables=["products"], queries=[query]) as source:
        assert quotes(source, "Falcon") == {
            "products[id=17]": "id: 17, name: Falcon kettle, price: 1299.55, released: 2024-03-05, note: null"
        }
        assert quotes(source, "Heron")["steel[name=Heron toaster]"] == "note: 100% steel, name: Heron toaster"


def test_the_database_itself_refuses_every_write(database):
    for statement in ("DELETE FROM products", "UPDATE products SET price = 1", "DROP TABLE products"):
        with (
            read_only(parse_address(database.url), 5) as connection,
            pytest.raises(sqlalchemy.exc.DBAPIError, match=r"(?i)read.?only"),
        ):
            connection.exec_driver_sql(statement)
    assert database.run("SELECT COUNT(*) FROM products WHERE price > 1") == 3


def test_a_configured_query_cannot_write(database, tmp_path):
    for sql in ("DELETE FROM products RETURNING id", "SELECT 1; COMMIT; DELETE FROM products"):
        with opened(database.url, tmp_path, queries=[sql]) as source:
            assert "cannot read query1" in source.status().error
    assert database.run("SELECT COUNT(*) FROM products") == 3


def test_the_database_itself_stops_a_slow_statement(database, tmp_path):
    with (
        read_only(parse_address(database.url), 0.2) as connection,
        pytest.raises(sqlalchemy.exc.DBAPIError, match=r"statement timeout|max_statement_time|^\(sqlite3.*interrupted"),
    ):
        connection.exec_driver_sql(ENDLESS[database.kind]).all()
    with opened(database.url, tmp_path, queries=[ENDLESS[database.kind]], timeout=0.2) as source:
        assert "reading query1 took over 0.2 s" in source.status().error


def test_rows_past_the_limit_are_said_to_be_unread(database, tmp_path):
    with opened(database.url, tmp_path, tables=["products"], queries=["SELECT * FROM products"], max_rows=2) as source:
        assert source.status().rows == 4
        assert [line.split(", and")[0] for line in source.warnings()] == [
            "shop: products has more than 2 rows",
            "shop: query1 has more than 2 rows",
        ]
    with opened(database.url, tmp_path, max_rows=3) as source:
        assert (source.status().rows, source.warnings()) == (3, [])


@pytest.mark.parametrize(
    ("server", "sql", "expected"),
    [
        (
            "postgres_url",
            "SELECT true a, 'infinity'::date b, ARRAY[1.50, 2] c, '{\"城\": 1}'::jsonb d, 1e21::float8 e, "
            "interval '1 month' f, timestamp '2024-03-05 14:30' g",
            'a: true, b: infinity, c: 1.50, 2, d: {"城": 1}, e: 1000000000000000000000, f: 1 mon, '
            "g: 2024-03-05 14:30:00",
        ),
        (
            "mariadb_url",
            "SELECT b'1' a, TIME '26:05:00' b, '𠮷' c, CAST(0.0000001 AS DECIMAL(9,7)) d, REPEAT(x'00', 99) e",
            "a: 1, b: 26:05:00, c: 𠮷, d: 0.0000001",
        ),
        ("sqlite_url", "SELECT 2.0 a, CAST(x'b1b1bea9cad0' AS TEXT) b, '' c", "a: 2, b: 北京市"),
    ],
)
def test_each_databases_own_types_read_well(request, tmp_path, server, sql, expected):
    with opened(Database(request.getfixturevalue(server)).url, tmp_path, queries=[sql]) as source:
        assert list(quotes(source, "query1").values()) == [expected]


def test_a_column_gives_its_unit_to_its_numbers(shop, configure, check):
    shop.run('CREATE TABLE 业绩 (名称, "营收（万元）")', "INSERT INTO 业绩 VALUES ('青云科技', 5230)")
    configure(shop.url, tables=["业绩"])
    assert check("青云科技营收5230万元。")["assessment"] == "supported"
    assert check("青云科技营收5230元。")["assessment"] == "contradicted"


@pytest.mark.parametrize(
    ("statement", "verdict", "paths"),
    [
        ("The amount of order 1042 is 73.25.", "supported", ["orders[id=1042]"]),
        ("The amount of order 1042 is 88.75.", "contradicted", ["orders[id=1042]"]),
        ("The amount of order no. 9999 is 88.75.", "unsupported", []),
        ("The amount of order 9999 is 88.75.", "unsupported", []),
        ("The amount of order 50017 is 88.75.", "supported", ["orders[id=1043]"]),
        ("The amount of the Borealis order is 73.25.", "supported", ["orders[id=1042]"]),
        ("订单2001的金额是35.5。", "contradicted", ["订单[编号=2001]"]),
        ("订单号2999的金额是35.5。", "unsupported", []),
    ],
)
def test_a_row_named_by_its_number_is_not_judged_by_its_neighbours(shop, configure, check, statement, verdict, paths):
    shop.run(
        "CREATE TABLE orders (id PRIMARY KEY, reference, customer, amount)",
        "INSERT INTO orders VALUES (1042, 50016, 'Borealis', 73.25), (1043, 50017, 'Cobalt', 88.75)",
        "CREATE TABLE 订单 (编号, 金额)",
        "INSERT INTO 订单 VALUES (2001, 61.5), (2002, 35.5)",
    )
    configure(shop.url, tables=["orders" if statement.isascii() else "订单"])
    [part] = check(statement)["propositions"]
    assert (part["verdict"], [cited["path"] for cited in part["citations"]]) == (verdict, paths)


def test_rows_that_share_a_key_are_all_kept(shop, tmp_path):
    with opened(shop.url, tmp_path, queries=["SELECT 'home' AS kind, name FROM products"]) as source:
        assert sorted(quotes(source, "home")) == ["query1[kind=home]", "query1[kind=home] #2", "query1[kind=home] #3"]


def test_no_word_of_a_claim_reaches_the_database(database, configure, check):
    configure(database.url)
    with statements_sent() as sent:
        check("The price of the zebrafinch'; DROP TABLE products; -- is 5.")
    assert any("FROM products" in text for _, text in sent)
    assert not any("zebrafinch" in text for _, text in sent)


def test_a_change_shows_on_schedule_and_no_check_waits_for_it(shop, tmp_path, monkeypatch):
    with opened(shop.url, tmp_path, refresh=0.3) as source:
        before = source.snapshot()
        monkeypatch.setattr(database_source, "_age", lambda _: 0.3)  # due, but never behind, however slow the machine
        shop.run("UPDATE products SET price = 999 WHERE id = 17", "DELETE FROM products WHERE id = 18")
        with statements_sent() as sent:
            eventually(lambda: source.snapshot().version != before.version)
        assert {thread.name for thread, _ in sent} == {"refresh shop"}
        assert "price: 999" in quotes(source, "Falcon")["products[id=17]"]
        assert (quotes(source, "Heron"), before.size) == ({}, 3)


def test_a_database_that_goes_down_is_named_until_it_is_back(postgres, postgres_url, tmp_path):
    with opened(Database(postgres_url).url, tmp_path, refresh=0.2) as source:
        source.snapshot()
        with postgres.stopped():
            eventually(lambda: "cannot connect" in (source.status().error or ""))
            with pytest.raises(UnavailableError, match=r"Source 'shop': cannot connect .* UTC are not used"):
                source.snapshot()
        eventually(lambda: source.status().error is None)


def test_a_stored_reading_is_used_only_while_it_is_fresh(shop, configure, check, tmp_path, monkeypatch):
    configure(shop.url)
    assert check(TRUE)["assessment"] == "supported"
    (tmp_path / "商店 1.db").unlink()
    assert check(TRUE)["cached"]
    monkeypatch.setattr(database_source, "_age", lambda _: 301)
    report = check(TRUE)
    assert report["assessment"] == "unchecked"
    assert "Source 'shop': there is no file" in report["warnings"][0]


def test_a_failed_reading_leaves_the_index_whole(shop, tmp_path):
    shop.run("CREATE TABLE stock (id, amount)")
    with opened(shop.url, tmp_path, tables=["products", "stock"]) as source:
        version = source.status().version
        shop.run("DROP TABLE stock", "DELETE FROM products WHERE id = 17")
        assert "no table `stock` (it has products)" in source.update(refresh=True).error
    with opened(shop.url, tmp_path, tables=["products", "stock"]) as source:
        assert source.status().version == version


def test_a_running_youju_takes_up_what_index_has_read(shop, configure, youju, config_dir):
    configure(shop.url)
    with closing(Youju(config_dir)) as running:
        assert running.check_facts(TRUE, speed="fast").assessment == "supported"
        shop.run("UPDATE products SET price = 999 WHERE id = 17")
        assert youju("index", "--refresh", "--source", "shop").out == "shop: 3 rows, 3 chunks\n"
        assert running.check_facts(TRUE, speed="fast").assessment == "contradicted"


def test_a_verdict_bears_the_time_of_the_latest_reading(shop, configure, check, youju):
    configure(shop.url)
    check(TRUE)
    for statement, is_cached in [(TRUE, True), ("The price of the Heron toaster is 340.25.", False)]:
        before = datetime.now(UTC) - timedelta(milliseconds=1)
        youju("index")
        after, report = datetime.now(UTC), check(statement)
        assert report["cached"] is is_cached
        assert before <= datetime.fromisoformat(report["propositions"][0]["citations"][0]["observed_at"]) <= after


def test_the_terminal_tells_the_age(shop, configure, youju, monkeypatch):
    configure(shop.url)
    with monkeypatch.context() as patch:
        patch.setattr(time, "time_ns", lambda: int((time.time() - 125) * 1e9))
        youju("index")
    shown = youju("check", TRUE, "--speed", "fast").out
    assert "--> products[id=17]\n" in shown
    assert "= age: shop was read 2 minutes ago\n" in shown


@pytest.mark.parametrize("server", ["postgres_url", "mariadb_url"])
def test_a_password_is_never_shown(request, server, configure, youju, config_dir):
    url = Database(request.getfixturevalue(server)).url
    scheme = url.partition(":")[0]
    for attempt, status in [
        (url, 0),
        (url.replace(PASSWORD, "wr@ng/s3cret#1"), 3),
        (f"{url}?no_such_option=1", 3),
        (f"{scheme}://reader@127.0.0.1:{free_port()}/shop?password=s3cret", 3),
        (f"{scheme}://reader:s3cret/shop", 3),
        (url.replace(scheme, "oracle"), 3),
    ]:
        configure(attempt)
        outcome = youju("index", "--json", together=True)
        with closing(Youju(config_dir)) as running:
            shown = outcome.out + running.list_sources().model_dump_json()
        assert (outcome.status, "s3cret" in shown, "Traceback" in shown) == (status, False, False), shown


def test_a_sqlite_path_starts_in_the_config_dir(configure, config_dir, youju):
    configure("sqlite:///shop.db", tables=[{"name": "t", "columns": "label"}])
    assert "there is no file" in youju("index").err
    with closing(sqlite3.connect(config_dir / "shop.db")) as connection:
        connection.executescript("CREATE TABLE t (id INT PRIMARY KEY, label, pin); INSERT INTO t VALUES (1, 'ab', 77)")
    with opened(f"sqlite:///{config_dir}/shop.db", config_dir, tables=[{"name": "t", "columns": "label"}]) as source:
        assert quotes(source, "ab") == {"t[id=1]": "id: 1, label: ab"}
    assert youju("index").out == "shop: 1 row, 1 chunk\n"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tables": []}, "Add `tables` or `queries`"),
        ({"path": "docs"}, "has `path`, which a source of type database does not take"),
        ({"refresh": 0}, "refresh` should be greater than 0"),
        ({"tables": [{"name": "products", "key": "sku"}]}, "products has no column `sku`. Choose from id, name"),
        ({"tables": ["products; DROP TABLE products"]}, "there is no table"),
        ({"queries": ["SELECT * FROM products WHERE 0"]}, "it has no rows"),
    ],
)
def test_a_slip_in_the_settings_is_explained(shop, configure, youju, settings, message):
    configure(shop.url, **settings)
    outcome = youju("index")
    assert outcome.status != 0
    assert message in " ".join(outcome.err.split())
