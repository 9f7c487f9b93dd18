"""MATLAB and npz files, sparse files, and the limits on their size."""

import tracemalloc
import zipfile

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from subsetlab.datasets import load, table
from subsetlab.datasets.columns import guess_roles
from subsetlab.datasets.encoding import encode
from subsetlab.datasets.files import read_file


def save_sparse(path, X):
    if path.suffix == ".npz":
        sparse.save_npz(path, X)
    elif path.suffix == ".mat":
        savemat(path, {"X": X}, do_compression=True)
    else:
        lines = ["@relation r", *(f"@attribute x{place} numeric" for place in range(X.shape[1])), "@data"]
        for row in X.toarray():
            lines.append("{" + ",".join(f"{place} {row[place]}" for place in np.flatnonzero(row)) + "}")
        path.write_text("\n".join(lines))


@pytest.mark.parametrize("suffix", ["npz", "mat", "arff"])
def test_a_sparse_file_stays_sparse_and_its_stored_cells_count(tmp_path, monkeypatch, suffix):
    X = sparse.random_array((300, 40), density=0.02, rng=0, format="csr")
    path = tmp_path / f"words.{suffix}"
    save_sparse(path, X)
    monkeypatch.setattr(table, "MAX_CELLS", X.nnz)
    monkeypatch.setattr(table, "MAX_STORED_CELLS", X.nnz)
    contents = read_file(path)
    encoded = encode(contents.frame, guess_roles(contents.frame))
    assert encoded.X.format == "csr" and encoded.X.nnz == X.nnz and (encoded.X != X).nnz == 0
    assert contents.written(["x3"])["x3"].map(float).tolist() == X[:, 3].toarray().tolist()
    with pytest.raises(ValueError, match="held dense"):
        load(path)
    monkeypatch.setattr(table, "MAX_STORED_CELLS", X.nnz // 2)
    with pytest.raises(
        ValueError, match="at least .* stored cells" if suffix == "arff" else "240 stored cells"
    ):
        read_file(path)


@pytest.mark.parametrize("suffix", ["npz", "mat"])
@pytest.mark.parametrize("large", ["X", "y"])
def test_a_table_past_the_limit_is_not_inflated(tmp_path, monkeypatch, suffix, large):
    arrays = {"X": np.eye(4), large: np.zeros((4000, 500))}
    path = tmp_path / f"large.{suffix}"
    if suffix == "npz":
        np.savez_compressed(path, **arrays)
    else:
        savemat(path, {name: array + np.arange(len(array))[:, None] for name, array in arrays.items()})
    monkeypatch.setattr(table, "MAX_CELLS", 1000)
    tracemalloc.start()
    with pytest.raises(ValueError, match="500 columns and 4,000 rows, over the limit"):
        read_file(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < arrays[large].nbytes / 10


def test_a_header_that_declares_more_than_the_file_holds(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.npz", "w") as archive, archive.open("X.npy", "w") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f8", "fortran_order": False, "shape": (10**9, 90)}
        )
    with pytest.raises(ValueError, match="1,000,000,000 rows, over the limit"):
        read_file(tmp_path / "t.npz")


def test_an_empty_sparse_matrix_with_endless_rows(tmp_path):
    savemat(tmp_path / "t.mat", {"X": sparse.csc_array((10**9, 3))})
    with pytest.raises(ValueError, match="1,000,000,000 rows"):
        read_file(tmp_path / "t.mat")


def test_features_in_rows(tmp_path):
    X = np.arange(15).reshape(5, 3) / 2
    np.savez(tmp_path / "t.npz", X=X, y=[0, 1, 0])
    with pytest.raises(ValueError, match="--transpose"):
        load(tmp_path / "t.npz")
    np.testing.assert_array_equal(load(tmp_path / "t.npz", transpose=True).X, X.T)


def test_python_objects_are_not_loaded(tmp_path):
    np.savez(tmp_path / "t.npz", X=np.eye(2), y=np.array(["a", "b"], dtype=object))
    with pytest.raises(ValueError, match=r"astype\(str\)"):
        load(tmp_path / "t.npz")


def test_a_sparse_file_may_have_an_id_a_category_and_gaps(write):
    header = "@relation r\n@attribute row_id real\n@attribute id real\n@attribute c {u,v}\n@data\n"
    path = write(header + "{0 7}\n{0 3,1 inf,2 v}\n{0 9,1 2}\n{0 4}\n", "t.arff")
    frame = read_file(path).frame
    roles = guess_roles(frame)
    assert roles == {"row_id": "id", "id": "number", "c": "category"}
    with pytest.raises(ValueError, match="'id' holds an infinity"):
        encode(frame, roles)
    encoded = encode(read_file(path, missing="inf").frame, roles)
    np.testing.assert_array_equal(encoded.X.toarray(), [[0, 0], [np.nan, 1], [2, 0], [0, 0]])
