"""Whether the tests had a GPU to run kernels on."""

from renamer.verify.loading import LOAD_SECONDS, PYTHON
from renamer.verify.processes import Processes

_FIND_GPU = """
import ctypes
driver, name = ctypes.CDLL("libcuda.so.1"), ctypes.create_string_buffer(256)
if driver.cuInit(0) == 0 and driver.cuDeviceGetName(name, len(name), 0) == 0:
    print(name.value.decode())
"""


def find_gpu(processes: Processes) -> str:
    """The name of the first CUDA device, or ""."""
    done = processes.run([*PYTHON, _FIND_GPU], "/", timeout=LOAD_SECONDS)
    return "" if done.status else done.output.strip()
