"""The kernel suite and the demo, with real nvcc. Where there is a GPU, the kernels run too."""

import os
import subprocess
import sys

import pytest

from renamer.api import Project
from renamer.demo import create_repository, run_demo
from renamer.model import RenamerError
from renamer.verify.toolchain import find_nvcc


def git(root, *arguments):
    return subprocess.check_output(["git", "-C", root, *arguments], text=True)


def test_the_suite_is_renamed_and_its_lookalikes_stay(tmp_path):
    project = Project(create_repository(tmp_path))
    change = project.plan(project.load_rules())
    assert (change.plan.undecided, change.plan.conflicts) == ((), ())

    change.apply()

    assert sorted(move.new.rpartition("/")[2] for move in change.plan.moves) == [
        "AffineQuantizer.cu",
        "EmbeddingBag.cu",
        "FakeQuantizeCore.cu",
        "FusedObserver.cu",
        "IntRepr.cu",
        "kvstore_utils.cu",
        "kvstore_utils.h",
        "ref_quantize.cpp",
        "ref_quantize.h",
    ]
    for path, text in [
        ("src/common/types.cpp", '#include "utils.h"'),
        ("src/common/types.cpp", 'case DataType::QAsymmU8:\n      return "QuantisedAsymm8";'),
        ("src/kvstore/kvstore.cpp", '#include "./kvstore_utils.h"'),
        ("src/kvstore/kvstore_utils.h", "#ifndef QUANTLIB_KVSTORE_KVSTORE_UTILS_H_"),
        ("include/quantlib/api.h", "/// @copydoc ref_dequantize\nint cuda_dequantize("),
        ("include/quantlib/tensor.h", 'name = "T_unpack"'),
        ("python/quantlib/native.py", "library.cuda_quantize,"),
        ("python/quantlib/operators.py", 'info: QuantizationInfo, name: str = "T_quantize"'),
        ("python/quantlib/tensor.py", '"kind": "tensor"'),
        (
            "README.md",
            "| `cuda_quantize` | `ref_quantize` | [affine](src/quantized/cuda/AffineQuantizer.cu) |",
        ),
    ]:
        assert text in (tmp_path / path).read_text()
    assert not project.plan(project.load_rules()).plan.changes_anything


@pytest.mark.skipif(not find_nvcc(), reason="needs nvcc")
def test_the_demo_builds_compares_and_commits(tmp_path):
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "GIT_CONFIG_GLOBAL": os.devnull}

    command = [sys.executable, "-m", "renamer", "demo", "new folder"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout[-4000:] + done.stderr
    assert "rename to src/quantized/cuda/AffineQuantizer.cu" in done.stdout
    assert "The CPU tests passed." in done.stdout
    assert ("The kernels ran on" in done.stdout) != ("no kernel was run" in done.stdout)
    assert "identical      src/quantized/cuda/affine_quantizer.cu" in done.stdout
    assert "build/libquantlib.so: loads before and after" in done.stdout
    assert done.stdout.endswith("Verification passed.\n")
    assert git(tmp_path / "new folder", "rev-list", "--count", "HEAD") == "2\n"
    assert git(tmp_path / "new folder", "status", "--porcelain") == ""


def test_the_demo_leaves_a_folder_in_use_alone(tmp_path):
    (tmp_path / "README.md").write_text("mine")

    with pytest.raises(RenamerError, match="is not empty"):
        create_repository(tmp_path)

    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("README.md", "mine")]


def test_the_demo_names_a_missing_tool_before_it_writes(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(RenamerError, match="needs git"):
        run_demo(tmp_path / "demo", 1)

    assert list(tmp_path.iterdir()) == []


def test_nvcc_comes_from_path_then_cuda_home_then_the_extra(tmp_path, monkeypatch):
    places = [tmp_path / folder / "bin/nvcc" for folder in ("path", "home", "site/nvidia/cu13")]
    for nvcc in places:
        nvcc.parent.mkdir(parents=True)
        nvcc.touch(0o755)
    monkeypatch.setenv("PATH", str(places[0].parent))
    monkeypatch.setenv("CUDA_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CUDA_PATH", raising=False)
    monkeypatch.setattr(sys, "path", [str(tmp_path / "site")])

    for nvcc in places:
        assert find_nvcc() == str(nvcc)
        nvcc.unlink()
    assert find_nvcc() is None
