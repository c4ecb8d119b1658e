"""How long a registry of each format takes to read, and in how much memory: python benchmarks/registries.py [ROWS]"""

import csv
import json
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import openpyxl
import psutil

from youju.config.entities import RegistryConfig
from youju.entities.registry import read_registry

HEADER = ["id", "name", "aliases", "former_names"]


def write(path: Path, count: int) -> None:
    rows = ([f"{n:08}", f"青岚{n}科技有限公司", f"青岚{n}|QL{n}", "" if n % 5 else f"青岚{n}厂"] for n in range(count))
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        sheet.append(HEADER)
        for row in rows:
            sheet.append(row)
        book.save(path)
    elif path.suffix == ".csv":
        with path.open("w", encoding="gbk", newline="") as file:
            csv.writer(file).writerow(HEADER)
            csv.writer(file).writerows(rows)
    else:
        with path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(dict(zip(HEADER, row, strict=True)), ensure_ascii=False) + "\n" for row in rows)


def read(path: Path) -> str:
    process, peak, count, start = psutil.Process(), 0, 0, time.process_time()
    for count, _ in enumerate(read_registry(RegistryConfig(name="companies", path=path)), 1):
        if count % 1000 == 0:
            peak = max(peak, process.memory_info().rss)
    peak = max(peak, process.memory_info().rss)
    return f"{path.suffix:6} {count:>9,} rows {time.process_time() - start:5.1f} CPU s {peak >> 20:4} MB"


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    with tempfile.TemporaryDirectory() as folder:
        for suffix, count in [(".csv", size), (".jsonl", size), (".xlsx", size // 20)]:
            path = Path(folder, "companies" + suffix)
            write(path, count)
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                print(pool.submit(read, path).result(), flush=True)
