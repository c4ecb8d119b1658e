"""A company data server that knows nothing of Youju. Like many, it answers for the closest name that it has."""

from difflib import SequenceMatcher
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from registry import build

PAGE = 20

server = MCPServer("company_data", log_level="WARNING")
database = build()
reading_tool = server.tool(annotations=ToolAnnotations(read_only_hint=True))


def rows(query: str, *values: str) -> list[dict[str, Any]]:
    return [dict(row) for row in database.execute(query, values)]


def closest(keyword: str) -> list[dict[str, Any]]:
    def likeness(company: dict[str, Any]) -> float:
        names = (company["name"], company["former_names"])
        return 1 if keyword == company["id"] else max(SequenceMatcher(a=keyword, b=name).ratio() for name in names)

    return sorted(
        (each for each in rows("SELECT * FROM companies") if likeness(each) > 0.6), key=likeness, reverse=True
    )


def records(company: str, query: str) -> dict[str, Any]:
    if not (found := closest(company)):
        raise ToolError(f"没有与“{company}”相近的企业")
    return {"company": found[0]["name"], "credit_code": found[0]["id"], "records": rows(query, found[0]["id"])}


@reading_tool
def search_companies(keyword: str) -> dict[str, Any]:
    """按名称或统一社会信用代码搜索企业。不确定企业全称时调用。"""
    found = closest(keyword)
    return {"total": len(found), "items": found[:PAGE]}


@reading_tool
def get_defaults(company: str) -> dict[str, Any]:
    """查询企业当前在册的失信记录。用户询问失信情况时调用。"""
    query = "SELECT case_number, amount_yuan, listed_on FROM defaults WHERE company = ? AND removed_on IS NULL"
    return records(company, query)


@reading_tool
def get_defaults_history(company: str) -> dict[str, Any]:
    """查询企业已移出名单的历史失信记录。仅当用户问到“曾经”或“历史”时调用，否则用 get_defaults。"""
    query = "SELECT case_number, listed_on, removed_on FROM defaults WHERE company = ? AND removed_on IS NOT NULL"
    return records(company, query)


@reading_tool
def get_shareholders(company: str) -> dict[str, Any]:
    """查询企业的股东及持股比例。用户询问股权结构时调用。"""
    return records(company, "SELECT name, percent FROM shareholders WHERE company = ?")


@reading_tool
def get_filings(company: str) -> dict[str, Any]:
    """查询企业的法院立案信息，最近的在前。用户询问诉讼时调用。"""
    return records(company, "SELECT case_number, cause, filed_on FROM filings WHERE company = ? ORDER BY filed_on DESC")


if __name__ == "__main__":
    server.run()
