"""The disk space that one guarded call takes in the ledger, indexes included, by the size of its result.

Run: python benchmarks/ledger.py [--store URL_OF_AN_EMPTY_POSTGRESQL_DATABASE]

The results are paragraphs of this project's manual, which PostgreSQL can compress as it would other prose.
"""

import argparse
import json
import random
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from youju import Youju
from youju.store.ledger import Ledger

MANUAL = "\n".join(page.read_text("utf-8") for page in sorted((Path(__file__).parents[1] / "docs").glob("*.md")))
RULES = [{"name": "read", "effect": "read"}, {"name": "write", "effect": "write"}]
SIZE = {
    "postgresql": "SELECT pg_total_relation_size('entries')",
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
}


def size_of(ledger):
    with ledger.reading() as book:
        return book.connection.exec_driver_sql(SIZE[book.connection.dialect.name]).scalar_one()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--calls", type=int, default=500, help="for each row")
    parser.add_argument("--store", metavar="URL", help="PostgreSQL in place of SQLite; the calls stay in it")
    options = parser.parse_args()
    chance = random.Random(0)
    with TemporaryDirectory() as folder:
        url = options.store or f"sqlite:///{Path(folder, 'ledger.db').as_posix()}"
        config = {"store": {"url": url}, "tool_audit": {"whitelist": RULES}}
        Path(folder, "config.yaml").write_text(json.dumps(config), encoding="utf-8")
        with Youju(folder) as youju, closing(Ledger(url)) as ledger:
            print(f"{'call':8}{'result, characters':>20}{'bytes a call':>14}")
            for tool, length in (("read", 100), ("write", 100), ("read", 4000)):
                before = size_of(ledger)
                for number in range(options.calls):
                    watch = youju.watch(f"conversation-{tool}-{length}-{number // 20}")
                    start = chance.randrange(len(MANUAL) - length)
                    admission = watch.before_call(tool, {"order": f"{chance.getrandbits(64):x}", "fields": "all"})
                    watch.after_call(admission, MANUAL[start : start + length])
                print(f"{tool:8}{length:20}{(size_of(ledger) - before) / options.calls:14.0f}")


if __name__ == "__main__":
    main()
