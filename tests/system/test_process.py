import platform

import psutil
import pytest

from pocketmt.system.process import return_freed_memory


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Other allocators need no telling")
def test_holes_in_the_heap_go_back_to_the_system():
    blocks = [b"x" * (50_000 + number) for number in range(4000)]
    blocks[:] = blocks[::20]
    before = psutil.Process().memory_info().rss
    return_freed_memory()
    assert before - psutil.Process().memory_info().rss > 100e6
