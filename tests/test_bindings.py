"""Real extension modules, built and imported before and after a rename."""

import subprocess
import sys
import sysconfig

import pybind11
from cases import write_files

from renamer.api import Project

MODULE = """#include <pybind11/pybind11.h>
namespace py = pybind11;

struct Counter {
  virtual ~Counter() = default;
  virtual int step_size() const { return 1; }
  int advance(int times) { return total += times * step_size(); }
  int total = 0;
};
struct PyCounter : Counter {
  int step_size() const override { PYBIND11_OVERRIDE(int, Counter, step_size, ); }
};

PYBIND11_MODULE(_count, m) {
  py::class_<Counter, PyCounter>(m, "Counter")
      .def(py::init<>())
      .def("step_size", &Counter::step_size)
      .def("advance", &Counter::advance, py::arg("times") = 1)
      .def_readonly("total", &Counter::total);
}
"""
USER = """from _count import Counter


class Double(Counter):
    def step_size(self):
        return 2


counter = Double()
counter.advance(times=3)
assert counter.total == 6
print(Double.__base__.__name__, *sorted(name for name in dir(counter) if name[0] != "_"))
"""
RENAMES = {"Counter": "Tally", "step_size": "stride", "times": "count", "Counter::total": "sum"}


def build_and_run(root):
    includes = [f"-I{pybind11.get_include()}", f"-I{sysconfig.get_path('include')}"]
    subprocess.run(
        ["g++", "-std=c++17", "-shared", "-fPIC", *includes, "count.cc", "-o", "_count.so"],
        cwd=root,
        check=True,
    )
    output = subprocess.check_output([sys.executable, "use.py"], cwd=root, text=True)
    (root / "_count.so").unlink()
    return output.split()


def test_a_pybind11_module_works_before_and_after(tmp_path):
    rules = "".join(f'[[rename]]\nsymbol = "{old}"\nto = "{new}"\n' for old, new in RENAMES.items())
    write_files(tmp_path, {"count.cc": MODULE, "use.py": USER, "renamer.toml": rules})
    assert build_and_run(tmp_path) == ["Counter", "advance", "step_size", "total"]

    project = Project(tmp_path)
    project.plan(project.load_rules()).apply()

    assert build_and_run(tmp_path) == ["Tally", "advance", "stride", "total"]
    assert "advance(count=3)" in (tmp_path / "use.py").read_text()
    assert '"total", &Tally::sum' in (tmp_path / "count.cc").read_text()
