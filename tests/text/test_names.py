import pytest

from youju.text.names import find_names, find_titles, near_miss


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("John Smith met the Bank of England in Paris.", ["John Smith", "Bank of England", "Paris"]),
        ("The NASA probe reached Mars on Monday, March 4.", ["NASA", "Mars"]),
        ("Requests time out. Contact Mary O'Neil's office.", ["Mary O'Neil"]),
        ("GitHub hosts Node.js, and I like J. K. Rowling.", ["GitHub", "Node.js", "J. K. Rowling"]),
        ("Using Redis costs 5 USD for 10 GB in `MyCache`.", ["Redis"]),
        ("Stripe said that Stripe's fee is flat.", ["Stripe", "Stripe"]),
        ("Boeing Defense hired José Álvarez.", ["Boeing Defense", "José Álvarez"]),
        ("该框架基于 Python 开发，支持gRPC协议和 pnpm。", ["Python", "gRPC", "pnpm"]),
        ("华伟技术有限公司的张伟明在北京工作。", ["华伟技术有限公司", "张伟明", "北京"]),
        ("他畢業於清華大學。", ["清華大學"]),
        ("该公司是一家科技公司，默认端口可以修改。", []),
        ("这个组件的高性能来自智能缓存，明白了吗。", []),
        ("肖邦和纳达尔给了城市安全感。", ["肖邦", "纳达尔"]),
    ],
)
def test_names(text, names):
    found = find_names(text)
    assert [name.text for name in found] == names
    assert [text[name.start : name.end] for name in found] == names


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("根据《员工手册》第三章", ["员工手册"]),
        ("论文“稀疏检索的极限”指出", ["稀疏检索的极限"]),
        ('The paper "Sparse Retrieval at Scale," says so.', ["Sparse Retrieval at Scale"]),
        ("According to “The Ops Handbook”, no.", ["The Ops Handbook"]),
        ('Set the mode to "fast".', []),
        ("他说“你好”。", []),
    ],
)
def test_titles(text, titles):
    assert [text[title.start : title.end] for title in find_titles(text)] == titles


@pytest.mark.parametrize(
    ("name", "text", "twin"),
    [
        ("华伟技术有限公司", "合同由华为技术有限公司签署。", "华为技术有限公司"),
        ("华伟技术有限公司", "合同由華為技術有限公司簽署。", "華為技術有限公司"),
        ("华为技有限公司", "合同由华为技术有限公司签署。", "华为技术有限公司"),
        ("张伟民", "负责人是张伟明。", "张伟明"),
        ("南京大学", "他毕业于北京大学。", "北京大学"),
        ("Jon Smith", "It was signed by John Smith.", "John Smith"),
        ("Kubernets", "It runs on Kubernetes.", "Kubernetes"),
        ("Micheal Jordan", "Michael Jordan's team won.", "Michael Jordan"),
        ("Ann Lee", "Joann Lea and Ann Lea came.", "Ann Lea"),
        ("华为技术有限公司", "華為技術有限公司和华伟技术有限公司", None),
        ("腾讯科技有限公司", "小米科技有限公司", None),
        ("北京市", "北京的冬天", None),
        ("美国", "中国的市场", None),
        ("张伟明", "这张说明很清楚", None),
        ("John Smith", "Jon Smith and john smith", None),
        ("Service Workers", "A Service Worker runs.", None),
        ("McDonald's", "McDonalds opened.", None),
        ("Coca-Cola", "Coca Cola", None),
        ("Jose Alvarez", "José Álvarez", None),
        ("Acme Corp", "Acme Co. and more", None),
        ("World Health Organisation", "the World Health Organization", None),
        ("Labour Party", "the Labor Party", None),
        ("Kennedy Centre", "the Kennedy Center", None),
        ("American", "made in America", None),
        ("HTTPS", "over HTTP", None),
        ("Mark", "a dark room", None),
        ("Rust", "Just do it. Must we?", None),
        ("", "anything", None),
    ],
)
def test_near_miss(name, text, twin):
    assert near_miss(name, text) == twin
