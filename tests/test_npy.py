"""Files as NumPy and others write them, damaged files, and the safety of an existing output."""

import io
import resource

import ml_dtypes
import numpy as np
import pytest
from project import BUILD, lanekit, run

SAMPLE = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


def saved(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def with_header(text):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode() + SAMPLE.tobytes()


def with_shape(text):
    return with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {text}}}")


def copy(folder, content, *options, status=0, **more):
    (folder / "in.npy").write_bytes(content)
    return lanekit(
        "run", "copy", "in.npy", "-o", "out.npy", *options, cwd=folder, status=status, **more
    )


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["<f2", ">f2", ">f4", ">f8", ">i4", "u1"])
@pytest.mark.parametrize("order", "CF")
def test_every_form_gives_what_numpy_would_write(tmp_path, version, dtype, order):
    copy(tmp_path, saved(SAMPLE.astype(dtype, order), version))
    np.testing.assert_array_equal(
        np.load(tmp_path / "out.npy"), SAMPLE.astype(np.dtype(dtype).newbyteorder("=")), strict=True
    )


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1,) * 64])
def test_odd_shapes(tmp_path, shape):
    copy(tmp_path, saved(np.ones(shape, np.float32)))
    np.testing.assert_array_equal(
        np.load(tmp_path / "out.npy"), np.ones(shape, np.float32), strict=True
    )


def test_a_header_from_another_writer(tmp_path):
    copy(tmp_path, with_header('{"shape":(2L,3L,4L,),\n"descr" : "=f4","fortran_order":False}'))
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), SAMPLE)


@pytest.mark.parametrize("descr", [*"BHIQbhiqefd", ">f", "<e", "float16", "int32", "uint8"])
def test_each_spelling_of_a_type_reads_as_in_numpy(tmp_path, descr):
    count = SAMPLE.nbytes // np.dtype(descr).itemsize
    content = with_header(f"{{u'descr': u'{descr}', 'fortran_order': False, 'shape': ({count},)}}")
    copy(tmp_path, content)
    expected = np.load(tmp_path / "in.npy")
    np.testing.assert_array_equal(
        np.load(tmp_path / "out.npy"),
        expected.astype(expected.dtype.newbyteorder("=")),
        strict=True,
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "truncated"),
        (saved(SAMPLE)[:40], "truncated: its header"),
        (saved(SAMPLE)[:-1], "needs 96 bytes of data, and the file has 95"),
        (b"1.0,2.0,3.0\n", "not a .npy file"),
        (b"PK\x03\x04" + bytes(60), ".npz"),
        (b"\x93NUMPY\x04\x00" + bytes(60), "version 4.0"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "over the limit of 65535"),
        (with_shape("(1000000, 1000000)"), "truncated"),
        (with_shape("(4294967296, 4294967296)"), "2^48"),
        (with_shape("(0, 99999999999999999999999)"), "2^48"),
        (with_shape("(-2, -12)"), "size of 0 or more"),
        (with_shape("(" + "1," * 65 + ")"), "over 64 dimensions"),
        (saved(SAMPLE).replace(b"v\x00{", b"z\x00{") + bytes(4), "only spaces after"),
        (with_shape("(24,)} {"), "only spaces after"),
        (with_header("{'descr': '<f4', 'shape': (24,)}"), "lacks 'fortran_order'"),
        (saved(SAMPLE.astype(np.complex64)), "'<c8' is not supported"),
        (saved(np.zeros(2, [("x", "f4")])), "structured"),
        (saved(SAMPLE.astype(ml_dtypes.bfloat16)), "--from"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_the_output_survives(tmp_path, content, cause):
    (tmp_path / "out.npy").write_text("precious")
    message = copy(tmp_path, content, status=2).stderr
    assert "in.npy: " in message and cause in message
    assert (tmp_path / "out.npy").read_text() == "precious"


def test_wrong_types_and_sizes_name_the_file(tmp_path):
    np.save(tmp_path / "a.npy", np.ones((2, 3), np.float16))
    np.save(tmp_path / "b.npy", np.ones((3, 2), np.uint16))

    def refusal(*arguments):
        return lanekit("run", *arguments, "-o", "c.npy", cwd=tmp_path, status=2).stderr

    assert "a.npy has shape (2, 3)" in refusal("gemm", "a.npy", "a.npy")
    assert "b.npy: holds u16, and gemm takes f16" in refusal("gemm", "a.npy", "b.npy")
    assert "add --from bf16" in refusal("softmax", "b.npy", "--dtype", "bf16")
    assert "NumPy's 'u1'" in refusal("convert", "b.npy", "--from", "e4m3", "--to", "f32")
    assert not (tmp_path / "c.npy").exists()


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "out.npy").write_text("precious")
    done = copy(
        tmp_path,
        saved(np.ones(9999)),
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)),
    )
    assert (
        "out.npy: File too large" in done.stderr
        and (tmp_path / "out.npy").read_text() == "precious"
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.npy", "out.npy"]


def test_links_and_pipes(tmp_path):
    (tmp_path / "real.npy").write_text("old")
    (tmp_path / "out.npy").symlink_to("real.npy")
    copy(tmp_path, saved(SAMPLE))
    assert (tmp_path / "out.npy").is_symlink()
    pipeline = (
        'cat real.npy | "$0" run copy /dev/stdin -o /dev/stdout --device "$1" | cat >piped.npy'
    )
    device = lanekit("validate", "copy").stdout.split(": ")[0]
    run("bash", "-o", "pipefail", "-c", pipeline, BUILD / "lanekit", device, cwd=tmp_path)
    np.testing.assert_array_equal(np.load(tmp_path / "piped.npy"), SAMPLE)
