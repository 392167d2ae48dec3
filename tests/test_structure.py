"""Within a folder of the library, no files depend on each other in a circle."""

import graphlib

import pytest
from project import BUILD, run, tool


@pytest.mark.parametrize("folder", ["emu/check", "ops"])
def test_calls_point_one_way(folder):
    objects = list(BUILD.glob(f"CMakeFiles/lanekit*.dir/src/{folder}/**/*.c.o"))
    owners, needs = {}, {}
    for path in (path for path in objects if "lanekit_command" not in str(path)):
        for line in run(tool("nm"), "--extern-only", "--portability", path).stdout.splitlines():
            name, kind = line.split()[:2]
            if kind == "U":
                needs.setdefault(path, set()).add(name)
            else:
                owners[name] = path
    graph = {path: {owners[name] for name in needs[path] if name in owners} for path in needs}
    assert sum(map(len, graph.values())) > 10
    graphlib.TopologicalSorter(graph).prepare()
