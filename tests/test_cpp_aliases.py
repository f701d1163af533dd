"""Aliases, judged by real compilers: the renamed project builds, and old callers build with a warning."""

import subprocess

import pytest
from cases import read_files, write_files

from renamer.api import Project
from renamer.verify.toolchain import find_nvcc

COMPILERS = {"c": ["gcc", "-std=c11"], "cc": ["g++", "-std=c++17"], "cu": [find_nvcc(), "-std=c++17"]}


def plan(root, files, renames):
    rules = "".join(f"[[rename]]\n{rule}\n" for rule in renames)
    write_files(root, files | {"renamer.toml": rules})
    project = Project(root)
    return project.plan(project.load_rules())


def aliased(old, new, alias="true"):
    return f'symbol = "{old}"\nto = "{new}"\nalias = {alias}'


def rename(root, files, *renames):
    plan(root, files, renames).apply()
    again = plan(root, {}, renames).plan
    assert (again.changes_anything, again.blocked) == (False, False)


def run_old_caller(root, text, suffix="cc"):
    """Build the library without a warning, then run a caller against it. Returns the caller's warnings."""
    compiler = [*COMPILERS[suffix], "-Wall"]
    objects = []
    for source in root.glob(f"a.{suffix}"):
        subprocess.run([*compiler, "-Werror", "-c", source.name], cwd=root, check=True)
        objects.append(f"{source.stem}.o")
    (root / f"caller.{suffix}").write_text(text)
    built = subprocess.run(
        [*compiler, f"caller.{suffix}", *objects, "-o", "caller"], cwd=root, capture_output=True, text=True
    )
    assert built.returncode == 0, built.stderr
    subprocess.run([root / "caller"], check=True)
    return built.stderr


def assert_warns(warnings, *new_names):
    assert [name for name in new_names if f"se {name}" not in warnings] == [], warnings


def test_enumerators_keep_every_value(tmp_path):
    header = """enum class T {
  A,
  B,  // second
  C,
#if 1
  D
#endif
};
enum U { E = 4, F, G };
"""
    rename(tmp_path, {"a.h": header}, aliased("T::B", "B2"), aliased("T::D", "D2"), aliased("F", "F2"))

    caller = """#include "a.h"
static_assert(T::B == T::B2 && int(T::C) == 2 && int(T::D) == 3 && F == 5 && G == 6);"""
    assert_warns(run_old_caller(tmp_path, caller + "int main() {}"), "B2", "D2", "F2")
    assert (
        '  B2,  // second\n  B [[deprecated("Use B2")]] = B2,  // renamer: keep\n'
        in (tmp_path / "a.h").read_text()
    )


def test_functions(tmp_path):
    header = """#pragma once
#include <memory>
#define API extern "C" __attribute__((visibility("default")))
API int start(int code);
namespace n {
class Hidden;
struct Options { int x; };
[[nodiscard]] int scale(int x,  // the value
                        int by = 2);
double scale(double, const Options&);
Hidden scale(const char (&)[2]);
inline int take(std::unique_ptr<int> p) { return *p; }
template <class T, int N = 1> T pick(T value);
template <class U, int N> U pick(U value) { return value + N; }
template <class... Ts> constexpr int count(Ts&&... values) { return sizeof...(values); }
int format(const char*, ...);
}
"""
    source = """#include "a.h"
API int start(int code) { return code; }
namespace n {
class Hidden {};
int scale(int x, int by) { return x * by; }
Hidden scale(const char (&)[2]) { return {}; }
int format(const char*, ...) { return 7; }
}
double n::scale(double x, const Options&) { return x; }
"""
    names = ("start", "scale", "take", "pick", "count", "format")
    rules = [aliased(name, f"{name}2") for name in names]
    rename(tmp_path, {"a.h": header, "a.cc": source}, *rules, 'symbol = "Options"\nto = "Settings"')

    caller = """#include "a.h"
static_assert(n::count(1, "a") == 2);
int main() {
  return start(0) + (n::scale(2) != 4) + (n::scale(1.0, {1}) != 1) + n::take(std::make_unique<int>(0))
       + (n::pick<int, 5>(1) != 6) + (n::pick(1) != 2) + (n::format("%d", 1) != 7);
}"""
    assert_warns(run_old_caller(tmp_path, caller), *(f"{name}2" for name in names))


def test_methods(tmp_path):
    header = """#pragma once
struct Shape {
  virtual ~Shape() = default;
  virtual int area(int = 1) const = 0;
  int sides() const& noexcept;
  int sides() && { return -1; }
  static int make() { return 3; }
};
class Square : public Shape {
 public:
  int area(int) const override { return 4; }
};
struct Disc : Shape { virtual int area(int) const { return 5; } };
template <class T> struct Box { T get() const; };
template <class T> T Box<T>::get() const { return 6; }
"""
    source = '#include "a.h"\nint Shape::sides() const& noexcept { return 2; }\n'
    names = ("area", "sides", "make", "get")
    rename(tmp_path, {"a.h": header, "a.cc": source}, *(aliased(name, f"{name}2") for name in names))

    caller = """#include "a.h"
int main() {
  Square s;
  return s.area() + Disc().area() + s.sides() + Square().sides() + Shape::make() + Box<int>().get() - 19;
}"""
    assert_warns(run_old_caller(tmp_path, caller), *(f"{name}2" for name in names))
    stale = '#include "a.h"\nstruct Old : Square { int area(int) const { return 0; } };'
    with pytest.raises(AssertionError, match="final"):
        run_old_caller(tmp_path, stale)


def test_types_constants_macros_and_namespaces(tmp_path):
    header = """#pragma once
namespace outer::inner {
class Shape;
template <class T, int = 2> struct Row;
class Shape { public: Shape() {} static constexpr int kSides = 3; };
template <class T, int N> struct Row { T cells[N]; };
typedef int Index;
constexpr char kName[] = "n";
const int kSize = 4;
extern int counter;
}
#define TWICE(x) \\
  (int(x) * 2)
#define LEVEL 3
"""
    source = '#include "a.h"\nint outer::inner::counter;\n'
    names = ("inner", "Shape", "Row", "Index", "kSides", "kName", "kSize", "counter", "TWICE", "LEVEL")
    rename(tmp_path, {"a.h": header, "a.cc": source}, *(aliased(name, f"{name}2") for name in names))

    caller = """#include "a.h"
using namespace outer::inner;
#if LEVEL != 3
#error
#endif
static_assert(sizeof(Row<Index>) == TWICE(sizeof(int)) && Shape::kSides + kSize == 7 && sizeof kName == 2);
int main() { ++counter; return counter2 - 1; }"""
    assert_warns(run_old_caller(tmp_path, caller), *(f"{name}2" for name in names[:-1]))


def test_c(tmp_path):
    header = """enum mode { FAST, SLOW };
struct point { int x; };
typedef int length;
void reset(int*);
extern int total;
"""
    source = '#include "a.h"\nint total;\nvoid reset(int* x) { *x = 0; }\n'
    names = ("FAST", "point", "length", "reset", "total")
    rename(tmp_path, {"a.h": header, "a.c": source}, *(aliased(name, f"{name}2") for name in names))

    caller = """#include "a.h"
int main(void) { struct point p = {1}; length n = FAST; reset(&p.x); return p.x + n + total + SLOW - 1; }"""
    assert_warns(run_old_caller(tmp_path, caller, "c"), *(f"{name}2" for name in names))


@pytest.mark.skipif(not find_nvcc(), reason="needs nvcc")
def test_cuda(tmp_path):
    header = """constexpr int kLanes = 32;
__device__ __forceinline__ int lane(int x) { return x % kLanes; }
__global__ void fill(int* x);
"""
    rename(tmp_path, {"a.cuh": header}, *(aliased(name, f"{name}2") for name in ("kLanes", "lane", "fill")))

    caller = """#include "a.cuh"
__global__ void k(int* x) { *x = lane(kLanes); }
void run() { fill<<<1, 1>>>(nullptr); }"""
    (tmp_path / "caller.cu").write_text(caller)
    built = subprocess.run(
        [*COMPILERS["cu"], "-c", "caller.cu"], cwd=tmp_path, capture_output=True, text=True
    )
    assert built.returncode == 0, built.stderr
    assert_warns(built.stdout + built.stderr, "kLanes2", "lane2", "fill2")


def test_the_projects_marker_gets_its_header(tmp_path):
    files = {
        "lib/marks.h": "#pragma once\n#define OLD(why) [[deprecated(why)]]\n",
        "a.h": "#pragma once\r\nenum class T {\r\n  A\r\n};\r\n",
    }
    rename(tmp_path, files, aliased("T::A", "B", """'OLD("Please use {new}")'"""))

    assert_warns(run_old_caller(tmp_path, '#include "a.h"\nint main() { return int(T::A); }'), "B")
    assert b"\n" not in (tmp_path / "a.h").read_bytes().replace(b"\r\n", b"")


def test_a_moved_header_stays_behind(tmp_path):
    files = {"old.h": "#pragma once\ninline int f() { return 0; }\n", "a.cc": '#include "old.h"\n'}
    rename(tmp_path, files, 'path = "old.h"\nto = "lib/new.h"\nalias = true')

    assert "include lib/new.h" in run_old_caller(tmp_path, '#include "old.h"\nint main() { return f(); }')


def test_locals_and_private_fields_need_none(tmp_path):
    files = {"a.h": "class A { int old_x; };\ninline int f(int old_y) { int old_z = old_y; return old_z; }\n"}
    rename(tmp_path, files, 'words = "old"\nto = "fresh"\nalias = true')

    assert read_files(tmp_path)["a.h"].decode() == files["a.h"].replace("old", "fresh")


@pytest.mark.parametrize(
    ("header", "why"),
    [
        ("struct A { int old; };", "layout"),
        ("template <class T> __global__ void old(T* x) {}", "kernel"),
        ("__constant__ int old[2];", "__constant__"),
        ("#define GETTER(name) inline int name() { return 0; }\nGETTER(old)", "macro"),
        ("class B;\nstruct A { virtual B old() = 0; };", "definition of `B`"),
    ],
)
def test_refused_where_none_is_possible(tmp_path, header, why):
    (conflict,) = plan(tmp_path, {"a.cuh": header + "\n"}, [aliased("old", "fresh")]).plan.conflicts

    assert conflict.code == "no-alias"
    assert why in conflict.reason
