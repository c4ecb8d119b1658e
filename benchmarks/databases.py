"""Times the reading of a SQLite table of made-up orders: the first, and one after a single row has changed."""

import argparse
import random
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from time import process_time

from youju.config import SourceConfig
from youju.sources.database.source import DatabaseSource


def measure(rows, folder):
    chance = random.Random(0)
    orders = (
        (number, chance.choice(["Borealis", "青云科技"]), chance.randrange(10**6) / 100, "shipped", "2024-03-05")
        for number in range(rows)
    )
    config = SourceConfig(name="shop", type="database", url=f"sqlite:///{folder / 'shop.db'}", tables="orders")
    with closing(sqlite3.connect(folder / "shop.db")) as database, closing(DatabaseSource(config, folder)) as source:
        database.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, customer, amount, status, placed)")
        database.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?)", orders)
        for reading in ("first", "next"):
            database.execute("UPDATE orders SET amount = amount + 1 WHERE id = 0")
            database.commit()
            started = process_time()
            status = source.update()
            print(f"{status.rows:,} rows, {reading} reading: {process_time() - started:.1f} CPU-seconds")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[10_000, 100_000])
    for count in parser.parse_args().rows:
        with tempfile.TemporaryDirectory() as temporary:
            measure(count, Path(temporary))
