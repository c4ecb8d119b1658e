"""How much a long result shrinks, and the CPU time of paging it, at one size and at ten times that size.

Run: python benchmarks/paging.py [RECORDS]

The records are invented court cases. `unpaged` is the same call with `budget: 0`: screening and recording alone.
"""

import argparse
import json
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from youju import Youju

CAUSES = ("金融借款合同纠纷", "买卖合同纠纷", "劳动争议", "票据追索权纠纷")
CONFIG = "results: [{tools: paged}, {tools: unpaged, budget: 0}]"


def cases(count):
    rng = random.Random(count)
    return [
        {
            "案号": f"({2010 + number % 15})京01民初{number}号",
            "案由": rng.choice(CAUSES),
            "立案日期": f"{2010 + number % 15}年{rng.randint(1, 12)}月{rng.randint(1, 28)}日",
            "金额": rng.randrange(10**7),
        }
        for number in range(count)
    ]


def as_json(records):
    return json.dumps({"data": records}, ensure_ascii=False)


def as_csv(records):
    return "".join(",".join(map(str, row)) + "\n" for row in [records[0], *(each.values() for each in records)])


def timed(work, *arguments):
    started = time.process_time()
    return work(*arguments), (time.process_time() - started) * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", nargs="?", type=int, default=3531)
    count = parser.parse_args().records
    with TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(CONFIG, encoding="utf-8")
        with Youju(folder) as youju:

            def call(tool, text):
                watch = youju.watch()
                return watch.after_call(watch.before_call(tool), text)

            call("paged", as_json(cases(count + 1)))  # loads the word lists and the scanner
            print("| Form | Records | Characters | Shown | Smaller by | Unpaged | Paged | `read_result` |")
            print("|---" * 8 + "|")
            for name, form in (("JSON", as_json), ("CSV", as_csv)):
                for size in (count, 10 * count):
                    text = form(cases(size))
                    # The second text differs, so that nothing cached for the first can serve it.
                    _, unpaged = timed(call, "unpaged", text + "\n")
                    seen, paged = timed(call, "paged", text)
                    _, read = timed(youju.read_result, seen.receipt, size // 2)
                    sizes = f"{size:,} | {len(text):,} | {len(seen.text):,} | {1 - len(seen.text) / len(text):.2%}"
                    print(f"| {name} | {sizes} | {unpaged:,.0f} ms | {paged:,.0f} ms | {read:,.0f} ms |")


if __name__ == "__main__":
    main()
