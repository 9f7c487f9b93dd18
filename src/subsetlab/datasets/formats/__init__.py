"""Read a file of any supported format into a ``RawTable``."""

import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError

import pyarrow as pa

from subsetlab.datasets.formats.arff import read_arff
from subsetlab.datasets.formats.delimited import COMPRESSIONS, read_delimited
from subsetlab.datasets.formats.matlab import read_matlab
from subsetlab.datasets.formats.npz import read_npz
from subsetlab.datasets.formats.parquet import read_parquet
from subsetlab.datasets.formats.statistical import read_statistical
from subsetlab.datasets.formats.transposing import transposed, transposing_hint
from subsetlab.datasets.formats.workbook import read_workbook
from subsetlab.datasets.options import ReadOptions
from subsetlab.datasets.table import RawTable
from subsetlab.names import listed


@dataclass(frozen=True)
class Format:
    read: Callable[[Path, ReadOptions], RawTable]
    #: What ``read`` sees to itself: "header", "skip", "transpose", or a "compressed" file.
    handles: tuple[str, ...] = ()


_TEXT = Format(read_delimited, ("header", "skip", "compressed"))
#: By suffix. With a line for each, a run's fingerprint takes in only those of its own files.
FORMATS = {
    ".csv": _TEXT,
    ".tsv": _TEXT,
    ".tab": _TEXT,
    ".txt": _TEXT,
    ".data": _TEXT,
    ".dat": _TEXT,
    ".xlsx": Format(read_workbook, ("header", "skip")),
    ".xls": Format(read_workbook, ("header", "skip")),
    ".ods": Format(read_workbook, ("header", "skip")),
    ".sav": Format(read_statistical),
    ".dta": Format(read_statistical),
    ".sas7bdat": Format(read_statistical),
    ".parquet": Format(read_parquet),
    ".arff": Format(read_arff, ("skip", "transpose", "compressed")),
    # A matrix is transposed before its target joins it.
    ".mat": Format(read_matlab, ("transpose",)),
    ".npz": Format(read_npz, ("transpose",)),
}
#: Any other suffix is taken for delimited text, but for these: cut at their commas, they could pass for a table.
_OTHER_TEXT = (
    *(".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".sql", ".svm", ".libsvm"),
    *(".xml", ".html", ".htm", ".pdf", ".rtf"),
)
_ARCHIVES = (".tar", ".tgz", ".zip", ".7z", ".rar")
_MAX_UNPACKED_BYTES = 6_000_000_000
_NO_TABLE = re.compile(r"(?i)\.|readme|licen[cs]e")
# What the formats' libraries raise for a file that is cut short, or is not what its name says.
_DAMAGE = (
    *(ElementTree.ParseError, ExpatError, pa.ArrowException, zipfile.BadZipFile),
    *(lzma.LZMAError, zlib.error, EOFError, OSError, LookupError),
)


def read_table(path: Path, options: ReadOptions) -> RawTable:
    """The columns of a file, by its suffix. Whatever is wrong with it is a ``ValueError`` of one line."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {str(path)!r}.")
    if not path.stat().st_size:
        raise ValueError(f"The file {path.name!r} is empty.")
    try:
        if path.suffix.lower() == ".zip":
            with tempfile.TemporaryDirectory() as folder:
                return read_table(_unpack(path, folder), options)
        file_format = _format(path, options)
        table = file_format.read(path, options)
    except UnicodeError as error:
        raise _not_text(path, options) from error
    except _DAMAGE as error:
        raise ValueError(f"Cannot read {path.name!r}: {error} ({type(error).__name__}).") from error
    if "transpose" in file_format.handles:
        return table
    if options.transpose:
        return transposed(table, options.drop)
    table.notices += transposing_hint(table)
    return table


def _suffix(path: Path) -> str:
    """The one that names the format, which in a compressed file is the last but one."""
    is_compressed = path.suffix.lower() in COMPRESSIONS
    return (Path(path.stem) if is_compressed else path).suffix.lower()


def _not_text(path: Path, options: ReadOptions) -> ValueError:
    message = (
        f"{path.name!r} is not {options.encoding or 'UTF-8'} text. Name its encoding with --encoding, "
        "such as --encoding cp1252 or --encoding utf-16."
    )
    if _suffix(path) not in FORMATS:
        message += f" If it is no text at all, save it as one of {', '.join(FORMATS)}."
    return ValueError(message)


def _format(path: Path, options: ReadOptions) -> Format:
    suffix = _suffix(path)
    file_format = FORMATS.get(suffix, _TEXT)
    is_compressed = path.suffix.lower() in COMPRESSIONS
    if suffix in _ARCHIVES or (is_compressed and "compressed" not in file_format.handles):
        raise ValueError(f"Cannot read {path.name!r}, which is an archive. Unpack it first.")
    if suffix in _OTHER_TEXT:
        raise ValueError(f"Cannot read {path.name!r}. Save it as one of {', '.join(FORMATS)}.")
    if options.header is not None and (options.header < 0 or "header" not in file_format.handles):
        raise ValueError(
            "--header takes a row of a text file or a workbook, from 1, or 0 if there are no names."
        )
    if options.skipped and "skip" not in file_format.handles:
        raise ValueError("--skip applies only to the rows of a text file or a workbook.")
    return file_format


def _unpack(path: Path, folder: str) -> Path:
    """The one table of a zip file, with any XML file that may name its labels."""
    with zipfile.ZipFile(path) as archive:
        files = [name for name in archive.namelist() if not _NO_TABLE.match(Path(name).name)]
        tables = [name for name in files if Path(name).suffix.lower() in FORMATS]
        members = [name for name in files if not name.endswith("/")]
        if not tables and len(members) == 1 and _suffix(Path(members[0])) not in _ARCHIVES:
            tables = members
        if len(tables) != 1:
            found = f"the tables {listed(tables)}" if tables else "no table"
            raise ValueError(f"{path.name!r} holds {found}. Unpack it, and name the file to read.")
        labels = [name for name in files if name.endswith(".xml")]
        n_bytes = sum(archive.getinfo(name).file_size for name in tables + labels)
        if n_bytes > _MAX_UNPACKED_BYTES:
            raise ValueError(
                f"{path.name!r} unpacks to {n_bytes:,} bytes, over the limit of {_MAX_UNPACKED_BYTES:,}."
            )
        try:
            archive.extractall(folder, labels)
            return Path(archive.extract(tables[0], folder))
        except RuntimeError as error:  # a password, or a kind of compression that Python lacks
            raise zipfile.BadZipFile(error) from error
