"""Builds a small SQLite registry. Every company, person and case in it is invented."""

import sqlite3
from datetime import date, timedelta

from stdnum.cn import uscc

DEFAULTER = "杭州云栖澜信息技术有限公司"
CLEAN_TWIN = "杭州云栖澜信息科技有限公司"
LITIGANT = "深圳岚桥优品电子商务有限公司"
FILINGS = 3531

# Name, former names, city, legal representative, date founded.
COMPANIES = [
    (CLEAN_TWIN, "", "杭州", "沈知遥", "2019-04-16"),
    (DEFAULTER, "杭州栖澜软件有限公司", "杭州", "顾望舒", "2014-08-05"),
    ("杭州云栖澜控股集团有限公司", "", "杭州", "顾望舒", "2011-02-21"),
    (LITIGANT, "", "深圳", "陆青禾", "2012-11-30"),
    ("深圳岚桥优选电子商务有限公司", "", "深圳", "程砚秋", "2021-06-08"),
    ("禾屿餐饮管理有限公司", "", "成都", "白露生", "2017-03-13"),
    ("禾屿餐饮管理有限公司", "", "西安", "江晚晴", "2020-09-27"),
]
SCHEMA = """
CREATE TABLE companies (id TEXT PRIMARY KEY, name, former_names, city, representative, founded);
CREATE TABLE defaults (company REFERENCES companies, case_number, amount_yuan, listed_on, removed_on);
CREATE TABLE shareholders (company REFERENCES companies, name, percent);
CREATE TABLE filings (company REFERENCES companies, case_number, cause, filed_on);
"""
CAUSES = ("侵害商标权纠纷", "买卖合同纠纷", "网络购物合同纠纷")


def code(number: int) -> str:
    """A Unified Social Credit Code with a right check digit, in a region (999999) that does not exist."""
    body = f"91999999MA{number:07d}"
    return body + uscc.calc_check_digit(body)


def build() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.row_factory = sqlite3.Row
    database.executescript(SCHEMA)
    companies = [(code(number), *company) for number, company in enumerate(COMPANIES, start=1)]
    ids = {name: identifier for identifier, name, *_ in companies}
    defaults = [
        (ids[DEFAULTER], "(2025)示0106执2817号", 4_860_000, "2025-09-12", None),
        (ids[DEFAULTER], "(2026)示0106执0342号", 1_275_000, "2026-02-03", None),
        (ids[LITIGANT], "(2019)示0305执1190号", 86_000, "2019-05-20", "2020-01-14"),
    ]
    shareholders = [
        (ids[DEFAULTER], "杭州云栖澜控股集团有限公司", 70),
        (ids[DEFAULTER], "顾望舒", 30),
        (ids[CLEAN_TWIN], "沈知遥", 100),
    ]
    days = (date(2026, 4, 9) - timedelta(days=number) for number in range(FILINGS))
    filings = [
        (ids[LITIGANT], f"({day.year})示0305民初{FILINGS - number}号", CAUSES[number % len(CAUSES)], day.isoformat())
        for number, day in enumerate(days)
    ]
    database.executemany("INSERT INTO companies VALUES (?, ?, ?, ?, ?, ?)", companies)
    database.executemany("INSERT INTO defaults VALUES (?, ?, ?, ?, ?)", defaults)
    database.executemany("INSERT INTO shareholders VALUES (?, ?, ?)", shareholders)
    database.executemany("INSERT INTO filings VALUES (?, ?, ?, ?)", filings)
    return database
