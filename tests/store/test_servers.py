from urllib.request import ProxyHandler, build_opener

import pytest
from sqlalchemy import NullPool, create_engine


@pytest.mark.parametrize(("kind", "driver"), [("postgres", "psycopg"), ("mariadb", "pymysql")])
def test_a_database_server_keeps_its_rows_over_a_restart(request, kind, driver):
    server = request.getfixturevalue(kind)
    engine = create_engine(server.new_database().replace(":", f"+{driver}:", 1), poolclass=NullPool)
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE kept AS SELECT '茶壶' AS name")
    server.restart()
    with engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT name FROM kept").scalar() == "茶壶"


def test_nginx_and_redis_answer(nginx, redis_server):
    server = nginx("server { listen 127.0.0.1:{port}; return 200 hello; }")
    with build_opener(ProxyHandler({})).open(server.url) as reply, redis_server.client() as client:
        assert (reply.read(), client.ping()) == (b"hello", True)
