"""Specs and tables of shapes, as they are really typed and saved."""

import re

import pytest
from project import BUILD, ROOT
from sweeping import DEVICE

from lanekit_perf.plan import identify, plan
from lanekit_perf.problems import Refusal
from lanekit_perf.shapes import parse_sizes, read_shapes
from lanekit_perf.spec import read_spec

COMMAND = BUILD / "lanekit"


def cases_of(path):
    return [case.planned for case in plan(COMMAND, read_spec(path), identify(COMMAND, DEVICE))]


def saved(folder, text, name="spec.toml"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


@pytest.mark.parametrize(
    "text",
    ["4096x64", "4096 X 64", "4096\u00d764", "(4096, 64)", "[4096,64,]", " 4096  64", "4,096 x 64"],
)
def test_a_shape_as_typed(text):
    assert parse_sizes(text) == (4096, 64)


@pytest.mark.parametrize("text", ["", "4,096", "4x", "-4", "2.5", "1.000x2", "6.71E+07", "4k"])
def test_a_doubtful_shape_is_refused(text):
    with pytest.raises(ValueError):
        parse_sizes(text)


@pytest.mark.parametrize(
    "text",
    [
        "name,m,n,k\nup,16,14336,4096\n",
        "\ufeffName,M,N,K\r\nup,16,14336,4096",
        "name,m,n,k\rup,16,14336,4096\r",
        "sep=;\nK; N; M; Name\n4.096;14.336;16,00;up\n;;;\n",
        'Shapes of a model,,,\n\nname\tm\tn\tk\nup\t16.0\t"14,336"\t4\u00a0096\nTotal\t16\t1\t1\n',
        "```\n# from a profile\nname,m,n,k,\nup,'16,1.4336E+04,\uff14096,\nname,m,n,k,\n```\n",
        'name,shape\nup,"16,14336,4096"\n',
    ],
)
def test_a_table_as_saved(tmp_path, text):
    (shape,), unused = read_shapes(saved(tmp_path, text, "shapes.csv"), "gemm")
    assert (shape.sizes, shape.label, unused) == ((16, 14336, 4096), "up", [])


@pytest.mark.parametrize("text", ["2,3,4\n5x6x7\n", "shape\n2,3,4\n5 6 7\n", "2;3;4\n5;6;7"])
def test_a_bare_list_of_shapes(tmp_path, text):
    shapes, _ = read_shapes(saved(tmp_path, text, "shapes.csv"), "gemm")
    assert [shape.sizes for shape in shapes] == [(2, 3, 4), (5, 6, 7)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("m,n,k\n1,2,3\n1,n/a,3\n", "line 3: 'n/a' is not a size"),
        ("m,n,k\n1,2\n", "line 2: column 'k' is empty"),
        ("m,n,k\n1,4,096,3\n", "line 2: it has 4 cells under 3 headings"),
        ("m,n,k,m\n1,2,3,4\n", "two columns are named 'm'"),
        ("m,n\n1,2\n", "needs columns m, n, k"),
        ("m,n,k\n", "has no shapes"),
        ("m,n,k\n1,2,3\n".encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, text, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        read_shapes(saved(tmp_path, text, "shapes.csv"), "gemm")


def test_the_product_has_each_case_once(tmp_path):
    saved(tmp_path, "model,rows,columns,type\nA,2,3,\nB,8,9,bf16\n", "my shapes.csv")
    spec = """\ufeffTypes = ["F32", "f16"]\r
        [[sweep]]\r
        operations = "Copy, softmax"\r
        shapes = [[2, 3], "2x3", { big = "4 x 5" }]\r
        [[sweep]]\r
        operations = "reduce"\r
        shapes-from = "my shapes.csv"\r
        options = ["--op sum", "--op=SUM", "--op max"]\r
        types = "f32"\r
    """
    expected = {
        f"{operation} {type_} {shape} default": label
        for operation in ("copy", "softmax")
        for shape, label in (("2x3", ""), ("4x5", "big"))
        for type_ in ("f32", "f16")
    } | {
        f"reduce {problem} op={op} default": label
        for problem, label in (("f32 2x3", "A"), ("bf16 8x9", "B"))
        for op in ("sum", "max")
    }
    found = [(row.case, row.label) for row in cases_of(saved(tmp_path, spec))]
    assert found == list(expected.items())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("shape = 4", "unknown key 'shape'; did you mean 'shapes'?"),
        ('operations = "sofmax"', "key 'operations': unknown operation 'sofmax'"),
        ("operations = []", "key 'operations': the list is empty"),
        ('operations = "gemm"', "key 'shapes': shape [4, 4], for gemm"),
        ('operations = "reduce"', "key 'options': none given, for reduce"),
        ("shapes = [[4, -4]]", "key 'shapes': [4, -4] is not a shape"),
        ("shapes = [[4, 2.5]]", "key 'shapes': [4, 2.5] is not a shape"),
        ('shapes = "99999999x99999999"', "key 'shapes': shape '99999999x99999999'"),
        ('shapes_from = "none.csv"', "key 'shapes_from'"),
        ('types = "f17"', "key 'types': f17"),
        ('types = "i8"', "key 'types': i8, for softmax"),
        ('options = "--transpose-b"', "key 'options': --transpose-b"),
        ('options = "fast"', "key 'options': fast"),
        ('options = "--device hip:0"', "key 'options': --device is not"),
        ('instances = "quick"', "key 'instances': 'quick' runs none of these"),
        ('peers = "no"', "key 'peers'"),
        ("timeout = 0", "key 'timeout'"),
        ("seconds = nan", "key 'seconds'"),
    ],
)
def test_a_mistake_is_named_with_its_key(tmp_path, line, message):
    spec = f'operations = "softmax"\nshapes = [[4, 4]]\n[[sweep]]\n[[sweep]]\n{line}\n'
    with pytest.raises(Refusal, match=re.escape(message)) as caught:
        cases_of(saved(tmp_path, spec))
    assert str(caught.value).startswith(str(tmp_path / "spec.toml"))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("", "key 'operations': it is missing"),
        ("format = 2", "key 'format': this lanekit reads 1, not 2"),
        ("\ntypes = f16", "line 2, column 9): types = f16"),
        (
            f'operations = "copy"\nshapes = {list(range(1000))}\noptions = {[""] * 1000}',
            "over the limit of 100,000",
        ),
    ],
)
def test_a_bad_file(tmp_path, spec, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        read_spec(saved(tmp_path, spec))


@pytest.mark.parametrize(
    "path", sorted((ROOT / "perf/sweeps").glob("*.toml")), ids=lambda p: p.stem
)
def test_the_shipped_specs_are_sound(path):
    assert len(cases_of(path)) >= 10
