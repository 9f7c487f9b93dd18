"""Files whose suffix names no format."""

import gzip
import zipfile

import pytest

from subsetlab.datasets import load

GENOTYPES = """FID IID PAT MAT SEX PHENOTYPE rs11_A rs12_T
7 31 0 0 1 2 0 1
7 45 0 0 2 1 2 NA
7 12 31 45 1 1 1 0
9 80 0 0 2 2 0 2
"""


@pytest.mark.parametrize("name", ["study.raw", "study", "study.raw.gz", "study.gz", "study.zip"])
def test_an_unknown_suffix_is_text(write, name):
    path = write(gzip.compress(GENOTYPES.encode()) if name.endswith(".gz") else GENOTYPES, name)
    if name.endswith(".zip"):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("study.raw", GENOTYPES)
    data = load(path, "PHENOTYPE")
    assert data.feature_names == ["SEX", "rs11_A", "rs12_T"]
    assert "Set aside as ID: 'FID', 'IID', 'PAT', 'MAT'." in data.notices


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.h5", b"\x89HDF\r\n\x1a\n\0\0", "no text at all, save it as one of .csv"),
        ("t.feather", b"ARROW1\0\0", "no text at all"),
        ("t.jsonl", b'{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n', "Save it as one of .csv"),
        ("t.tar.gz", gzip.compress(b"a,b\n1,2\n"), "Unpack it first"),
        ("t.xlsx.gz", gzip.compress(b"a,b\n1,2\n"), "Unpack it first"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_delimited_text_is_refused(write, name, content, message):
    with pytest.raises(ValueError, match=message):
        load(write(content, name))
