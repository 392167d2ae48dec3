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
        ('m,n,k,layer\n8,8,8,"qkv\n9,9,9,up\n7,7,7,down\n', "line 2: a quote is left open"),
        ('m,n,k,layer\n8,8,8,"qkv\n9,9,9,"up"\n', "line 2: a quote is left open"),
        ("m,n,k,note\n1,024,768,768\n", "line 2: '1,024' is ambiguous"),
        ("m,n,k,note\n768,768,4,096\n", "line 2: '4,096' is ambiguous"),
        ("name,m,n,k\n#1,8,8,8\n", "has no shapes; line 2: taken for a comment"),
        ("m,n,k\n1,2,3\n".encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, text, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        read_shapes(saved(tmp_path, text, "shapes.csv"), "gemm")


def listed(folder, table, operation="gemm", keys=""):
    saved(folder, table, "list.csv")
    spec = saved(folder, f'operations = "{operation}"\nshapes_from = "list.csv"\n{keys}\n')
    return [row.problem for row in cases_of(spec)]


HIPBLASLT = (
    "[0]:transA,transB,grouped_gemm,batch_count,m,n,k,alpha,beta,a_type,b_type,c_type,d_type,"
    "compute_type,scaleA,scaleB,amaxD,activation_type,bias_vector,bias_type,hipblaslt-Gflops,us\n"
    "    T,N,0,3,16,24,32,1,0,f8_fnuz_r,f8_fnuz_r,bf16_r,bf16_r,f32_r,2,1,0,relu,1,f32_r,4.5,9\n"
)


@pytest.mark.parametrize(
    ("table", "problems"),
    [
        ("B,M,N,K\n16, 1, 8, 24\n", ["f16 16x1x8x24"]),
        ("batch,B,M,N,K\n2,,1,8,24\n", ["f16 2x1x8x24"]),
        (
            "cu_num,M,N,K,q_dtype_w,splitK,us\n80,1,8,24,torch.int8,0,2.5\n",
            ["i8 1x8x24 transpose-b"],
        ),
        (
            "M,N,K,bias,dtype,outdtype,scaleAB,bpreshuffle\n4,8,24,True,torch.bfloat16,torch.float32,False,False\n",
            ["bf16 4x8x24 out-dtype=f32 transpose-b bias"],
        ),
        # Column-major: A is M x K in memory of K rows, which is the row-major B.
        (
            "Title,Source,M,N,K,A Transpose,B Transpose,,Time (msec)\n,x,4,8,24,N,N,,\n,x,4,8,24,T,N,,\n,x,4,8,24,N,T,,\n",
            ["f16 8x4x24", "f16 8x4x24 transpose-b", "f16 8x4x24 transpose-a"],
        ),
        (
            "transA,transB,M,N,K,alpha,beta,cold_iters,rocblas-Gflops,us\nN,N,4,8,24,2,1, 2, 25.5, 5\n",
            ["f16 8x4x24 alpha=2 beta=1 addend"],
        ),
        (
            HIPBLASLT,
            ["e4m3fnuz 3x24x16x32 out-dtype=bf16 transpose-b bias activation=relu scale-a scale-b"],
        ),
        (
            "transA,transB,m,n,k,a_type,b_type\nT,N,4,8,32,f8_fnuz_r,bf8_fnuz_r\n",
            ["e5m2fnuz,e4m3fnuz 8x4x32 transpose-b"],
        ),
        ("m,n,k,transpose_a\n4,8,24,yes\n", ["f16 4x8x24 transpose-a"]),
        ('m,n,k,name\n4,8,24,"two\nlines"\n', ["f16 4x8x24"]),
    ],
)
def test_other_tools_lists_give_their_jobs(tmp_path, capsys, table, problems):
    assert listed(tmp_path, table) == [f"gemm {problem}" for problem in problems]
    said = capsys.readouterr().err
    assert "no use" not in said and ("column-major" in said) == bool(
        re.search("transA|A Tr", table)
    )


def test_deepbench_s_convolutions(tmp_path):
    table = (
        ",W (input - time),H (input),C (channels),N (batch size),K  (number of filters),S (filter width),"
        "R (filter height),pad_w,pad_h,Horizontal Stride,Vertical Stride,Forward\n,70,16,1,4,32,20,5,1,0,2,3,\n"
    )
    assert listed(tmp_path, table, "conv2d") == [
        "conv2d f16 4x16x70x1x32x5x20 stride=3,2 padding=0,1"
    ]


def test_a_column_gives_the_groups(tmp_path):
    table = "n,h,w,c,filters,r,s,groups\n1,9,9,8,8,3,3,8\n1,9,9,8,8,3,3,1\n"
    assert listed(tmp_path, table, "conv2d") == [
        "conv2d f16 1x9x9x8x8x3x3 groups=8",
        "conv2d f16 1x9x9x8x8x3x3",
    ]
    assert listed(tmp_path, "k,n,m,groups\n16,24,9,4\n", "grouped-gemm") == [
        "grouped-gemm f16 4x9x24x16"
    ]


def test_an_unknown_column_is_named_until_the_spec_settles_it(tmp_path, capsys):
    table = "Runs,m,n,k,lda,bias\n3,4,8,24,32,maybe\n"
    assert listed(tmp_path, table) == ["gemm f16 4x8x24"]
    assert 'column runs, lda, bias; in the spec, columns = { "runs"' in capsys.readouterr().err
    keys = 'columns = { Runs = "batch", lda = "ignore", bias = "ignore" }'
    assert listed(tmp_path, table, keys=keys) == ["gemm f16 3x4x8x24"]
    assert capsys.readouterr().err == ""
    with pytest.raises(
        Refusal, match="key 'columns': gemm has no field 'runs', but has shape, batch"
    ):
        listed(tmp_path, table, keys='columns = { lda = "runs" }')


def test_a_comment_that_looks_like_a_row_is_pointed_out(tmp_path, capsys):
    assert len(listed(tmp_path, "name,m,n,k\n#1,8,8,8\n# a remark\n#2,9,9,9\nx,7,7,7\n")) == 1
    assert "line 2, 4: taken for a comment" in capsys.readouterr().err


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
