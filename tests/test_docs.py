"""The manual's code is code that the tests compile, and its links lead somewhere."""

import re

import pytest
from project import BUILD, ROOT, each_target, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
BLOCKS = [
    (page.name, code)
    for page in PAGES
    for code in re.findall(r"^```c\n(.*?)^```", page.read_text(), re.M | re.S)
]


def squeezed(code):
    return re.sub(r"/\*.*?\*/|\s", "", code, flags=re.S)


@pytest.mark.parametrize(("page", "code"), BLOCKS, ids=[page for page, _ in BLOCKS])
def test_code_comes_from_a_compiled_file(page, code):
    files = [
        path
        for folder in ("examples", "tests")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".c", ".h", ".hip")
    ]
    assert any(squeezed(code) in squeezed(path.read_text()) for path in files)


@each_page
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
            ]


@each_page
def test_every_name_exists(page):
    known = (ROOT / "tests/public_names.txt").read_text().split()
    for name in re.findall(r"\b(?:lk|LK)_\w+", page.read_text()):
        is_stem = name.endswith("_") and any(each.startswith(name) for each in known)
        assert name in known or is_stem or name in ("lk_static_index_out_of_range", "lk_emu_"), name


@each_target
def test_the_tutorial_runs_clean(arch):
    done = run(
        BUILD / "tests/tutorial/tutorial",
        env={"LANEKIT_DEVICE": f"emu:{arch}", "LANEKIT_CHECK": "1"},
    )
    assert len(re.findall(r": (\d+) of \1 values", done.stdout)) == 6 and not done.stderr


def test_the_tutorials_pipelined_gemm_is_short_and_public():
    source = (ROOT / "examples/tutorial/pipelined.c").read_text()
    assert len(source.splitlines()) < 100
    assert not re.search("lki_|LKI_|gemm", source)


@each_target
def test_the_int4_example_runs_clean(arch):
    done = run(
        BUILD / "tests/int4_gemm/int4_gemm",
        env={"LANEKIT_DEVICE": f"emu:{arch}", "LANEKIT_CHECK": "1"},
    )
    assert re.search(r"\b(\d+) of \1 values are right", done.stdout) and not done.stderr
