import pytest

from renamer.lang.cpp.literals import literals as cpp_literals
from renamer.lang.python.literals import literals as python_literals


def described(find, text):
    data = text.encode()
    found = find(data, b"x")
    assert all(data[literal.start : literal.end] == b"x" for literal in found)
    return [(literal.parameter, literal.function, literal.class_name) for literal in found]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('int f(const char* name = "x", S tag = std::string("x"));', [("name", "f", ""), ("tag", "f", "")]),
        ('struct A { A(S name = L"x") : s("x") {} };', [("name", "A", "A"), ("", "A", "A")]),
        ('void A::f() { auto g = [](S name = R"-(x)-") {}; }', [("name", "f", "A")]),
        ('namespace n { void f(); }\nvoid n::f() { S name = "x"; }', [("", "f", "")]),
        ('class API A { S label = "x"; };', [("", "", "A")]),
        (
            '#if A\nvoid f(S a = "x"s) {\n#else\nvoid g(S b = "x") {\n#endif\n}',
            [("a", "f", ""), ("b", "g", "")],
        ),
        (
            '#define D(Op) \\\n  int Op ## _impl(S name = "x")\n#define E "x"\n',
            [("name", "Op##_impl", ""), ("", "", "")],
        ),
        ('#include "x"\nextern "x" {}\n// "x"\nS a = "x" "y", b = "y" u8"x", c = "xx"; _Pragma("x")', []),
        ('#define D(a) "x" #a\n#pragma message("x")\n', []),
    ],
)
def test_cpp(code, expected):
    assert described(cpp_literals, code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("def f(name='x', *, tag: str = (b'x')): ...", [("name", "f", ""), ("tag", "f", "")]),
        ('class A:\n    def f(self):\n        g("x", name="""x""")', [("", "f", "A"), ("name", "f", "A")]),
        ('@mark(name=f"x")\ndef f(): ...', [("name", "", "")]),
        ('def f():\n    "x"\n    return "x" "y", "\'x\'", "a"+x+"b", "xx"  # "x"', []),
    ],
)
def test_python(code, expected):
    assert described(python_literals, code) == expected
