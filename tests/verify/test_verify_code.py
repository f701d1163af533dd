"""The comparison of generated code, fed broken plans and sound ones."""

import platform

import pytest
from verifying import needs_nvcc, outcomes

from renamer.api import Project
from renamer.model import EditKind

BROKEN = {
    "a global captured by a local": (
        "int limit = 9;\nint clamp(int x) { int bound = 3; return x > limit ? bound : x; }\n",
        {"limit": "bound"},
        "clamp(int)",
    ),
    "an overload captures a call": (
        "int scale(double x) { return x * 2; }\nint apply(int x) { return x; }\n"
        "int run() { return scale(1); }\n",
        {"scale": "apply"},
        "run()",
    ),
    "a member captured by a parameter": (
        "struct Box { int width; void set(int size); };\nvoid Box::set(int size) { width = size; }\n",
        {"width": "size"},
        "Box::set(int)",
    ),
    "an inner namespace captures a call": (
        "int first();\nnamespace in { int second(); int run() { return first(); } }\n",
        {"first": "second"},
        "in::run()",
    ),
    "two declared functions become one": (
        "int first();\nint second();\nint run() { return first() - second(); }\n",
        {"first": "second"},
        "run()",
    ),
    "a constant text captured by another": (
        '#define GREETING "hello"\n#define PARTING "bye"\nconst char* greet() { return GREETING; }\n',
        {"GREETING": "PARTING"},
        "greet()",
    ),
    "a real constant captured by another": (
        "constexpr double rate = 0.5;\n"
        "double tax(double x) { constexpr double share = 0.25; return x * rate; }\n",
        {"rate": "share"},
        "tax(double)",
    ),
    "a method becomes an override": (
        "struct A { virtual int f(); };\nstruct B : A { virtual void k(); int g(); };\nvoid B::k() {}\n",
        {"g": "f"},
        "vtable for B",
    ),
}


@pytest.mark.parametrize(("source", "names", "function"), BROKEN.values(), ids=BROKEN)
def test_broken_plans_compile_and_are_caught(sample, source, names, function):
    sample.write({"a.cc": source})

    found = sample.verify(names)

    assert not found.passed
    assert outcomes(found.units) == {"a.cc": "different"}
    assert found.units[0].functions == (function,)


def test_a_capture_in_a_header_that_nothing_includes_is_caught(sample):
    sample.write({"a.h": "struct Box { int width; void set(int size) { width = size; } };\n"})

    assert sample.verify({"width": "size"}).units[0].functions == ("Box::set(int)",)


def test_names_that_cannot_be_demangled_are_still_mapped(sample):
    sample.write({"a.cc": 'int f() asm("_ZN3foo2v8EQzz");\nint run() { return f(); }\n'})

    assert sample.verify({"foo": "other"}, texts=[("3foo", "5other", EditKind.BUILD)]).passed
    assert not sample.verify({"foo": "other"}, texts=[("3foo", "5third", EditKind.BUILD)]).passed


def test_a_capture_in_c_is_caught(sample):
    sample.write({"a.c": "static int total;\nint add(int x) { static int sum; sum++; return total += x; }\n"})

    assert sample.verify({"total": "sum"}).units[0].functions == ("add",)
    assert outcomes(sample.verify({"total": "all", "sum": "calls"}).units) == {"a.c": "identical"}


DEVICE = """
    __device__ float scale(double x) { return x * 2; }
    __device__ float apply(float x) { return x; }
    __global__ void kernel(float* p) { *p = scale(*p); }
"""


@needs_nvcc
def test_a_device_overload_capture_is_caught_in_ptx(sample):
    sample.write({"a.cu": DEVICE})

    found = sample.verify({"scale": "apply"})

    assert not found.passed
    assert [name.partition(" [sm_")[0] for name in found.units[0].functions] == ["kernel(float*)"]


@needs_nvcc
@pytest.mark.parametrize("flags", ["", "-rdc=true -G"])
def test_what_nvcc_names_after_the_file_is_no_difference(sample, flags):
    source = """
        #include <cassert>
        #include <cstdio>
        namespace { __device__ int table[2] = {1, 2}; __global__ void hidden(int* p) { *p = table[*p]; } }
        __constant__ float weights[2];
        __managed__ int total;
        static __device__ __noinline__ int helper(int x) { assert(x > 0); return x + total; }
        template <class T> __global__ void fill(T* p) {
          __shared__ int tile[4];
          tile[threadIdx.x] = *p;
          __syncthreads();
          *p = helper(tile[1]) * weights[0];
          printf("%s\\n", __func__);
        }
        extern "C" __global__ void plain(int* p) { *p = 1; }
        void launch(int* p) { fill<<<1, 1>>>(p); hidden<<<1, 1>>>(p); }
    """
    entry = f'{{"directory": ".", "file": "my_ops.cu", "command": "nvcc {flags} -O2 -c my_ops.cu"}}'
    sample.write({"my_ops.cu": source, "compile_commands.json": f"[{entry}]"})
    names = ["table", "hidden", "weights", "total", "helper", "fill", "tile", "plain", "launch"]

    found = sample.verify({name: f"the_{name}" for name in names}, {"my_ops.cu": "MyOps.cu"})

    assert found.passed
    assert found.units[0].detail == "__FILE__, names in text (__func__, #argument)"


SOUND = {
    "templates, lambdas, statics and exceptions": (
        """
        template <class T> struct Cell { T value; T get() const { return value; } };
        static int next() { static int count; return ++count; }
        int start = next();
        int run(int n) {
          try { return [&] { return Cell<int>{n}.get() + next(); }(); } catch (int) { return 0; }
        }
        """,
        {"Cell": "Slot", "get": "read", "next": "n2", "count": "calls", "start": "origin", "value": "v"},
        "",
    ),
    "one of two statics in a function": (
        "int f(int n) { if (n) { static int hits; return ++hits; } static int HITS; return --HITS; }\n",
        {"HITS": "hits"},
        "",
    ),
    "a swap": ("int up() { return 1; }\nint down() { return up() - 2; }\n", {"up": "down", "down": "up"}, ""),
    "a pasted name": (
        "#define DEFINE(n) int n##_impl() { return 1; } int n() { return n##_impl(); }\nDEFINE(area)\n",
        {"area": "surface"},
        "",
    ),
    "a class with type information": (
        "struct Shape { virtual ~Shape(); };\nShape::~Shape() {}\n",
        {"Shape": "Polygon"},
        "RTTI",
    ),
    "a function that asserts": (
        "#include <assert.h>\nint half(int even) { assert(even % 2 == 0); return even / 2; }\n",
        {"half": "halve", "even": "n"},
        "names in text (__func__, #argument)",
    ),
    "templates that take a name's length": (
        """
        template <unsigned long N> int size(const char (&)[N]) { return 1; }
        template <class T> int log(const T& text) { return sizeof text; }
        int one() { return log(__func__) + log("three"); }
        """,
        {"one": "unity"},
        "names in text (__func__, #argument)",
    ),
    "a length beside its text": (
        """
        struct View { const char* text; int size; };
        #define NAMED(x) int x; View x##_name = {#x, sizeof #x};
        NAMED(red)
        """,
        {"red": "crimson"},
        "names in text (__func__, #argument)",
    ),
    "a hash of a function's name": (
        """
        constexpr unsigned hash(const char* s) { return *s ? *s + 31 * hash(s + 1) : 0; }
        unsigned id() { constexpr unsigned value = hash(__func__); return value; }
        """,
        {"id": "identity"},
        "code computed from __FILE__, __func__ or a string that a rule changed",
    ),
}


@pytest.mark.parametrize(("source", "names", "detail"), SOUND.values(), ids=SOUND)
def test_sound_plans_raise_no_alarm(sample, source, names, detail):
    sample.write({"a.cc": source})

    found = sample.verify(names)

    assert found.passed
    assert (found.units[0].outcome, found.units[0].detail) == (
        "expected text" if detail else "identical",
        detail,
    )


@pytest.mark.parametrize("body", ['use("tensor");', 'char name[] = "tensor"; use(name);'])
def test_a_string_that_a_rule_changed_is_expected(sample, body):
    sample.write({"a.cc": f"void use(const char*);\nvoid run() {{ {body} }}\n"})

    found = sample.verify(texts=[("tensor", "T_run_result", EditKind.STRING)])

    assert outcomes(found.units) == {"a.cc": "expected text"}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the flag is x86's")
def test_the_notes_that_end_a_hardened_unit_belong_to_no_function(sample, monkeypatch):
    monkeypatch.setenv("CXX", "g++ -fcf-protection")
    source, names, detail = SOUND["templates that take a name's length"]
    sample.write({"a.cc": source})

    assert sample.verify(names).units[0].detail == detail


def test_a_changed_string_hides_no_capture(sample):
    sample.write({"a.cc": 'int g;\nint run() { char name[] = "tensor"; int l = name[0]; return g + l; }\n'})

    found = sample.verify({"g": "l"}, texts=[("tensor", "T_run", EditKind.STRING)])

    assert found.units[0].functions == ("run()",)


def test_an_alias_shifts_no_line_number(sample):
    source = "#if 0\nint unused;/**/\n#endif\nint first();/**/\nint line() { return __LINE__ + first(); }\n"
    sample.write({"a.cc": source})

    found = sample.verify({"first": "second"}, texts=[("/**/", "\ninline void older() {}", EditKind.ALIAS)])

    assert outcomes(found.units) == {"a.cc": "identical"}


@pytest.mark.parametrize("name", ["total", "half"])
def test_a_kept_use_of_an_alias_is_expected(sample, name):
    sample.write(
        {
            "a.h": "extern int total;\ninline int half(int x) { return x / 2; }\n",
            "a.cc": '#include "a.h"\nint f() { return half(total); }  // renamer: keep\n',
            "renamer.toml": f'[[rename]]\nsymbol = "{name}"\nto = "other"\nalias = true\n',
        }
    )
    project = Project(sample.root)

    found = project.plan(project.load_rules()).verify()

    assert outcomes(found.units) == {"a.cc": "expected text"}
    assert found.units[0].detail.startswith("aliases")


def test_code_that_needs_optimising_is_compared_with_its_own_flags(sample):
    entry = '{"directory": ".", "file": "a.cc", "arguments": ["g++", "-O2", "-flto", "-g", "-c", "a.cc"]}'
    source = "#ifndef __OPTIMIZE__\n#error optimise me\n#endif\nint g;\nint f(int l) { return g; }\n"
    sample.write({"a.cc": source, "compile_commands.json": f"[{entry}]"})

    assert sample.verify({"g": "l"}).units[0].functions == ("f(int)",)
    assert sample.verify({"g": "h"}).passed
