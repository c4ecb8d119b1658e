"""Indexing a large registry of invented companies, and resolving names in it.

Run: python benchmarks/entities.py [--names 1000000]

Four names in five are Chinese (place, brand, trade, legal form), so most of each is shared with thousands more.
Each phase is a process of its own, and reports its peak memory. Times are CPU time, with the clock's beside them.
"""

import argparse
import csv
import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from stdnum.cn import uscc

PLACES = [
    *("北京", "上海", "深圳市", "广州", "杭州", "南京", "成都", "武汉", "苏州", "天津"),
    *("重庆", "西安", "青岛", "宁波", "厦门", "东莞市", "江苏", "浙江", "山东", "河南"),
]
BRAND = (
    "华中天金新东海大安德信恒泰鑫盛达通宏瑞嘉永兴隆源创博润丰凯宇航远辰星光明正和美佳力威科智联众诚合汇聚腾飞龙"
    "凤祥福康乐万千百亿鸿鹏锦绣云山川江河林森木禾谷雅优卓越领先锋启迪思拓普蓝青红紫银晶晨旭阳春秋景致尚品"
)
TRADES = [
    *("科技", "贸易", "信息技术", "建筑工程", "电子", "实业", "文化传媒"),
    *("餐饮管理", "物流", "生物医药", "新能源", "机械制造", "网络科技"),
]
FORMS = ["有限公司"] * 6 + ["股份有限公司", "有限责任公司", "集团有限公司"]
SYLLABLES = [first + second for first in "bcdfghklmnprstvz" for second in ("a", "e", "i", "o", "u", "ar", "en", "ex")]
SECTORS = ["Capital", "Energy", "Holdings", "Logistics", "Pharmaceuticals", "Systems", "Technologies", "Trading"]
ENDINGS = ["Inc.", "LLC", "Ltd", "Corp"]
QUERIES = 300


def invent(chance):
    """A name, and its short form."""
    if chance.random() < 0.2:
        short = f"{''.join(chance.choices(SYLLABLES, k=3)).title()} {chance.choice(SECTORS)}"
        return f"{short} {chance.choice(ENDINGS)}", short
    short = "".join(chance.choices(BRAND, k=chance.choice((2, 2, 3, 4)))) + chance.choice(TRADES)
    place, form = chance.choice(PLACES), chance.choice(FORMS)
    return f"{short}（{place}）{form}" if chance.random() < 0.1 else f"{place}{short}{form}", short


def write_registry(folder, count):
    chance, seen, asked = random.Random(1), set(), []
    with (folder / "companies.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "name", "aliases", "former_names", "code", "founded"])
        while len(seen) < count:
            name, short = invent(chance)
            if name in seen:
                continue
            seen.add(name)
            number, code = f"C{len(seen):08}", f"91310115M{len(seen):08}"
            code += uscc.calc_check_digit(code)
            alias, former = short if chance.random() < 0.2 else "", invent(chance)[0] if chance.random() < 0.1 else ""
            rows.writerow([number, name, alias, former, code, chance.randrange(1990, 2026)])
            if len(seen) % max(count // QUERIES, 1) == 0:
                asked.append({"id": number, "name": name, "short": short, "code": code})
    (folder / "asked.json").write_text(json.dumps(asked), encoding="utf-8")
    (folder / "config.yaml").write_text("entities: {registries: [{name: c, path: companies.csv}]}", encoding="utf-8")


def with_typo(row, chance):
    place = row["name"].index(row["short"]) + 1
    wrong = chance.choice("xyw" if row["name"].isascii() else BRAND)
    return row["name"][:place] + wrong + row["name"][place + 1 :]


def start(folder):
    cpu, clock = time.process_time(), time.perf_counter()
    from youju import Youju

    youju = Youju(folder)
    youju.resolve_entity("C00000001")
    print(f"  to the first lock: {time.process_time() - cpu:.2f} s (clock {time.perf_counter() - clock:.2f} s)")
    return youju


def ask(folder):
    youju, chance = start(folder), random.Random(2)
    asked = json.loads((folder / "asked.json").read_text(encoding="utf-8"))
    youju.resolve_entity("a first search, which loads NumPy")
    kinds = {
        "name": lambda row: row["name"],
        "credit code": lambda row: row["code"],
        "a typo": lambda row: with_typo(row, chance),
        "short form": lambda row: row["short"],
    }
    for kind, spell in kinds.items():
        timings, locked, offered = [], 0, 0
        for row in asked:
            query, cpu, clock = spell(row), time.process_time(), time.perf_counter()
            report = youju.resolve_entity(query)
            timings.append((1000 * (time.process_time() - cpu), 1000 * (time.perf_counter() - clock)))
            locked += report.entity is not None and report.entity.id == row["id"]
            offered += any(candidate.id == row["id"] for candidate in report.candidates)
        on_cpu, by_clock = zip(*timings, strict=True)
        print(
            f"  {kind:12} median {statistics.median(on_cpu):6.2f} ms (clock {statistics.median(by_clock):6.2f}), "
            f"p99 {statistics.quantiles(on_cpu, n=100)[98]:6.2f} ms; "
            f"of {len(asked)}, {locked} locked and {offered} among the candidates"
        )


def peak_megabytes():
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--names", type=int, default=1_000_000)
    parser.add_argument("--phase", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.phase:
        phase, folder = options.phase[0], Path(options.phase[1])
        if phase == "invent":
            write_registry(folder, options.names)
        else:
            print(f"{phase} start")
            (start if phase == "cold" else ask)(folder)
            print(f"  peak memory: {peak_megabytes():.0f} MB")
        return
    with TemporaryDirectory() as folder:
        for phase in ("invent", "cold", "warm"):
            subprocess.run([sys.executable, __file__, f"--names={options.names}", "--phase", phase, folder], check=True)
        print(f"index: {sum(file.stat().st_size for file in Path(folder).rglob('*.db')) / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
