"""Files as other programs write them go through `lacuna complete`, and are read back by those programs."""

import struct
import subprocess

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from images import chunk, png

NUMBERS = np.arange(2 * 3 * 5).reshape(2, 3, 5) * 3 % 31


@pytest.fixture
def read(cli, tmp_path):
    """The array as Lacuna reads it, with the mask of the cells that it found observed."""

    def run(path, *options):
        cli("complete", path, "-o", "read.npy", "-a", "mean", "--filled-mask", "filled.npy", *options)
        values = np.load(tmp_path / "read.npy")
        return np.where(np.load(tmp_path / "filled.npy") == 1, np.nan, values)

    return run


@pytest.fixture
def refusal(cli, tmp_path):
    def run(name, content=None, *options):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        message = cli("complete", name, "-o", "never.npy", *options, expect=2).stderr.splitlines()[-1]
        assert str(name) in message
        assert not (tmp_path / "never.npy").exists()
        return message

    return run


def same(found, expected):
    np.testing.assert_array_equal(found, np.asarray(expected, dtype=float))


@pytest.mark.parametrize("kind", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "g"])
def test_every_real_type_order_and_byte_order(read, tmp_path, kind):
    for byte_order in "<>":
        for order in "CF":
            array = np.array(NUMBERS - (9 if kind[0] in "ifg" else 0), dtype=byte_order + kind, order=order)
            np.save(tmp_path / "x.npy", array)
            same(read("x.npy"), array)


def test_row_major_arrays_of_random_shapes(read, tmp_path):
    random = np.random.default_rng(1)
    for shape in [(70, 131), (1, 9), (9, 1), (33, 1, 40), (3, 50, 21), (41, 19, 3), (5, 4, 3, 2, 7)]:
        array = random.normal(size=shape)
        np.save(tmp_path / "x.npy", array)
        same(read("x.npy"), array)


@pytest.mark.parametrize("suffix", ["npy", "npz", "mat", "mtx", "tns", "NPY"])
def test_what_is_written_reads_back_exactly(cli, read, tmp_path, suffix):
    array = np.random.default_rng(2).normal(size=(4, 7)) * 10.0 ** np.arange(-30, 40, 10)
    np.save(tmp_path / "x.npy", array)
    cli("complete", "x.npy", "-o", f"y.{suffix}", "-a", "mean")
    same(read(f"y.{suffix}"), array)
    others = {
        "npz": lambda path: np.load(path)["data"],
        "mat": lambda path: scipy.io.loadmat(path)["data"],
        "mtx": lambda path: scipy.io.mmread(str(path)),
        "tns": lambda path: np.loadtxt(path)[:, 2].reshape(7, 4).T,
    }
    same(others.get(suffix.lower(), np.load)(tmp_path / f"y.{suffix}"), array)


def test_arrays_that_are_not_real_are_refused(refusal, tmp_path):
    for array, cause in [
        (np.array([[1, None]], dtype=object), "object"),
        (np.ones((2, 2), dtype=complex), "complex"),
        (np.array([["a", "b"]]), "real numbers"),
        (np.ones(5), "2 to 16 modes"),
        (np.array([[1, 2], [np.inf, 3]]), "row 1, column 0"),
    ]:
        np.save(tmp_path / "x.npy", array)
        assert cause in refusal("x.npy")
    scipy.io.savemat(tmp_path / "x.mat", {"z": np.ones((2, 2), dtype=complex)})
    assert "complex" in refusal("x.mat")


def test_archives_with_several_arrays_list_them(read, refusal, tmp_path):
    arrays = {"first": NUMBERS, "second": NUMBERS.T, "axis": np.arange(5.0)}
    np.savez_compressed(tmp_path / "x.npz", **arrays)
    scipy.io.savemat(tmp_path / "x.mat", arrays, do_compression=True)
    for name in ["x.npz", "x.mat"]:
        assert "first (2 x 3 x 5), second (5 x 3 x 2). Choose one with --variable" in refusal(name)
        assert "did you mean 'second'" in refusal(name, None, "--variable", "secnod")
        same(read(name, "--variable", "second"), NUMBERS.T)


def test_a_mask_may_be_in_the_same_file_and_an_array_in_a_struct(read, tmp_path):
    seen = NUMBERS % 4 > 0
    scipy.io.savemat(tmp_path / "x.mat", {"study": {"X": NUMBERS.astype("i2"), "title": "a"}, "W": seen})
    same(read("x.mat", "--variable", "study.X", "--mask-variable", "W"), np.where(seen, NUMBERS, np.nan))


def test_sparse_matrices_list_their_observations(read, tmp_path):
    expected = np.array([[1, np.nan, 0], [np.nan, 2.5, 4]])
    matrix = scipy.sparse.coo_matrix(([1, 0, 2.5, 4], ([0, 0, 1, 1], [0, 2, 1, 2])))
    for form in ["coo", "csr", "csc"]:
        scipy.sparse.save_npz(tmp_path / "x.npz", matrix.asformat(form))
        same(read("x.npz"), expected)
    scipy.io.mmwrite(str(tmp_path / "x.mtx"), matrix)
    same(read("x.mtx"), expected)
    scipy.io.savemat(tmp_path / "x.mat", {"S": matrix})
    same(read("x.mat"), expected)


def test_symmetric_matrix_market_files(read, tmp_path):
    lower = np.tril(np.arange(1.0, 17).reshape(4, 4), -1)
    for matrix in [lower + lower.T + np.eye(4), lower - lower.T]:
        scipy.io.mmwrite(str(tmp_path / "x.mtx"), matrix)
        assert "symmetric" in (tmp_path / "x.mtx").read_text()
        same(read("x.mtx"), matrix)
        scipy.io.mmwrite(str(tmp_path / "x.mtx"), scipy.sparse.coo_matrix(matrix))
        same(read("x.mtx"), np.where(matrix == 0, np.nan, matrix))


def test_tensor_toolbox_objects(read, tmp_path):
    def save(kind, **fields):
        record = np.empty((1, 1), dtype=[(name, object) for name in fields])
        record[0, 0] = tuple(np.array(value, dtype=float) for value in fields.values())
        scipy.io.savemat(
            tmp_path / "x.mat", {"X": scipy.io.matlab.MatlabObject(record, kind)}, do_compression=True
        )

    save("tensor", data=NUMBERS, size=[NUMBERS.shape])
    same(read("x.mat"), NUMBERS)
    seen = NUMBERS % 4 > 0
    save("sptensor", subs=np.argwhere(seen) + 1, vals=NUMBERS[seen][:, None], size=[NUMBERS.shape])
    same(read("x.mat"), np.where(seen, NUMBERS, np.nan))


def test_octave_writes_and_reads(cli, read, tool, tmp_path):
    def octave(code):
        command = [tool("octave-cli"), "--norc", "--eval", code]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    octave("X = single(reshape(1:30, 2, 3, 5)); save -v6 six.mat X; save -v7 seven.mat X; save text.mat X")
    for name in ["six.mat", "seven.mat"]:
        same(read(name), np.arange(1, 31).reshape(2, 3, 5, order="F"))
    assert "-v7" in cli("complete", "text.mat", "-o", "y.mat", expect=2).stderr
    cli("complete", "seven.mat", "-o", "y.mat", "-a", "mean")
    assert octave("load y.mat; printf('%d ', size(X), X(2, 1, 3))") == "2 3 5 14 "


LIST = "1 1 1 1.5\n2 1 1 0\n1 2 1 -3\n2 1 2 4e2\n"


@pytest.mark.parametrize(
    "content",
    [
        LIST.encode(),
        LIST.replace("\n", "\r\n").encode("utf-8-sig"),
        LIST.replace(" ", "\t").encode("utf-16"),
        LIST.replace("\n", "\r").encode().rstrip(),
        LIST.replace(" ", ",").encode(),
        ("i j k value\n" + LIST).encode(),
        ("# title\n\n" + LIST.replace("\n", "  % note\n\n") + "2 2 2 NaN").encode(),
        b"1 0 1 4D+02\n0 0 0 +1.5\n1 0 0 0\n0 1 0 -3.\n",
        b"1.0e+00 1 1 1.5\n2 1 1 0\n1 2 1 -3\n2 1 2 400\n",
        ("sptensor\n3\n2 2 2\n4\n" + LIST).encode(),
    ],
)
def test_lists_as_people_save_them(read, tmp_path, content):
    (tmp_path / "x.tns").write_bytes(content)
    same(read("x.tns"), [[[1.5, np.nan], [-3, np.nan]], [[0, 400], [np.nan, np.nan]]])


BANNER = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.tns", LIST + "2 1 1 7\n", "line 2 and line 5"),
        ("x.tns", LIST + "2 2 7\n", "line 5: too few"),
        ("x.tns", LIST + "2 2 2 2 7\n", "line 5: too many"),
        ("x.tns", LIST + "2 2 2 inf\n", "line 5"),
        ("x.tns", LIST + "2 2 2 1,5\n", "line 5"),
        ("x.tns", "1 1 1 1,5\n2 1 1 2,5\n", "line 1"),
        ("x.tns", LIST + "2 -2 2 1\n", "line 5"),
        ("x.tns", "", "empty"),
        ("x.mtx", BANNER + "2 2 1\n3 1 1\n", "line 3: the index 3 is outside 1 to 2"),
        ("x.mtx", BANNER.replace("real", "complex") + "2 2 1\n1 1 1 1\n", "complex"),
        ("x.mtx", BANNER + "2 2 999999999999\n1 1 1\n", "promises"),
        ("x.mtx", BANNER.replace("coordinate", "array") + "999999 999999\n1\n", "promises"),
        ("x.tns", "tensor\n3\n99999 99999 99999\n1\n", "promises"),
        ("x.xlsx", "PK", "as CSV"),
    ],
)
def test_bad_text_gets_its_place_and_cause(refusal, name, content, cause):
    assert cause in refusal(name, content)


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("colours", [1, 3])
def test_images_with_gaps_from_transparency_or_a_mask(cli, read, tmp_path, bits, colours):
    random = np.random.default_rng(3)
    image = random.integers(2**bits, size=(6, 9, colours))
    seen = random.random((6, 9, 1)) < 0.8
    expected = np.where(seen, image, np.nan).squeeze()
    gamma = chunk(b"gAMA", struct.pack(">I", 100000))
    (tmp_path / "holes.png").write_bytes(png(np.dstack([image, seen * (2**bits - 1)]), bits, gamma))
    (tmp_path / "whole.png").write_bytes(png(image, bits))
    (tmp_path / "mask.png").write_bytes(png(np.dstack([seen * 250 + 2] * 3), 8))
    same(read("holes.png"), expected)
    same(read("whole.png", "--mask", "mask.png"), expected)
    cli("complete", "holes.png", "-o", "y.png", "-a", "mean")
    same(read("y.png", "--mask", "mask.png"), expected)
    assert not np.isnan(read("y.png")).any()
    assert gamma in (tmp_path / "y.png").read_bytes()


def test_binary_headers_that_promise_too_much(refusal, tmp_path):
    np.save(tmp_path / "x.npy", NUMBERS)
    huge = (tmp_path / "x.npy").read_bytes().replace(b"(2, 3, 5), }      ", b"(999999, 99999), }")
    assert "promises" in refusal("x.npy", huge)
    scipy.io.savemat(tmp_path / "x.mat", {"X": NUMBERS})
    whole = (tmp_path / "x.mat").read_bytes()
    assert "promises" in refusal(
        "x.mat", whole.replace(struct.pack("3i", 2, 3, 5), struct.pack("3i", *[9999] * 3))
    )
    assert "promises" in refusal("x.mat", whole[:-9])
    assert "promises" in refusal("x.png", png(np.zeros((1, 1, 1)), 8, size=(99999, 99999)))


def test_a_damaged_compressed_variable_is_not_misread(refusal, tmp_path):
    array = np.random.default_rng(4).normal(size=(90, 80))
    scipy.io.savemat(tmp_path / "x.mat", {"X": array}, do_compression=True)
    np.savez(tmp_path / "x.npz", X=array)
    for name in ["x.mat", "x.npz"]:
        content = bytearray((tmp_path / name).read_bytes())
        content[30000] ^= 1
        assert "damaged" in refusal(name, bytes(content))


def test_matlab_versions_read_alike(read, refusal, formats_folder):
    for version in ["v6", "v7", "v7.3"]:
        folder = formats_folder / "mat" / version
        for file, name in [
            ("array", "a2x2"),
            ("array", "a2x2x2"),
            ("logical", "logical_mat"),
            ("sparse", "sparse_random"),
        ]:
            expected = scipy.io.loadmat(formats_folder / f"mat/v7/{file}.mat")[name]
            if scipy.sparse.issparse(expected):
                expected = np.where(expected.toarray() == 0, np.nan, expected.toarray())
            same(read(folder / f"{file}.mat", "--variable", name), expected)
        assert "complex" in refusal(folder / "complex.mat")


def test_sample_lists_from_other_programs(read, formats_folder):
    folder = formats_folder / "mtx"
    for name in ["array_symmetric", "coordinate_symmetric_row"]:
        same(read(folder / f"{name}.mtx"), read(folder / f"{name}_general.mtx"))
    expected = scipy.io.mmread(str(folder / "nist_ex1.mtx")).toarray()
    for path in folder.glob("*nist*"):
        same(np.nan_to_num(read(path)), expected)
    for path in formats_folder.glob("tns/frostt/*.tns"):
        *indices, values = np.loadtxt(path).T
        found = read(path)
        same(found[tuple(np.array(indices, dtype=int) - (0 if "zero" in path.name else 1))], values)
        assert np.isfinite(found).sum() == len(values)
    for path in formats_folder.glob("tns/tensor-toolbox/*.tns"):
        assert read(path).shape == tuple(map(int, path.read_text().splitlines()[2].split()))
