"""The four image sets, each from the form in which it is published."""

import hashlib
import re
import tempfile
import warnings
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import loadmat

from subsetlab.datasets.dataset import Dataset

#: The weights of red, green and blue in grey, by ITU-R BT.601.
_LUMA = [299, 587, 114]
_CBCL_PER_CLASS = 1500
_OTHER_PIXELS = (
    "Columbia's COIL-100 zip has the right checksum, but the pixels reduced from it are not exactly the "
    "study's. Results on it may differ from the published ones."
)


def _grid(side: int) -> np.ndarray:
    return np.arange(side * side).reshape(side, side)


def read_coil20(path: Path) -> Dataset:
    """Each object's 72 views stand in the order of their angle; pixels are column by column."""
    arrays = loadmat(path)
    angles = np.arange(len(arrays["X"])) % 72 * 5
    return Dataset(arrays["X"], arrays["Y"].ravel().astype(int), pixel_grid=_grid(32).T, angles=angles)


def read_usps(path: Path) -> Dataset:
    """The file is (pixel, sample, class), with the digits 1 to 9 and then 0."""
    pixels = loadmat(path)["data"]
    digits = np.repeat(np.arange(1, 11) % 10, pixels.shape[1])
    return Dataset(pixels.transpose(2, 1, 0).reshape(-1, 256), digits, pixel_grid=_grid(16).T)


def read_cbcl(path: Path) -> Dataset:
    """A fixed sample of faces (class 1) and non-faces (class 0), to match the paper's 3,000 images."""
    generator, rows = np.random.default_rng(0), []
    with zipfile.ZipFile(path) as archive:
        for folder in ("non-face", "face"):
            names = sorted(name for name in archive.namelist() if re.search(f"/{folder}/.*[.]pgm$", name))
            for index in np.sort(generator.choice(len(names), _CBCL_PER_CLASS, replace=False)):
                with archive.open(names[index]) as file:
                    rows.append(np.asarray(Image.open(file)).ravel())
    return Dataset(np.array(rows), np.repeat([0, 1], _CBCL_PER_CLASS), pixel_grid=_grid(19))


def _pixels_checksum(X: np.ndarray) -> str:
    return hashlib.sha256(X.tobytes()).hexdigest()


def reduce_coil100(source: Path, destination: Path, checksum: str) -> None:
    """Turn Columbia's 128 x 128 colour images into 32 x 32 grey, in integers so that all machines agree.

    ``source`` has been verified, so pixels without the study's ``checksum`` are kept, with a warning.
    """
    views = {}
    with zipfile.ZipFile(source) as archive:
        for name in archive.namelist():
            match = re.fullmatch(r"coil-100/obj(\d+)__(\d+)\.png", name)
            if match:
                with archive.open(name) as file:
                    grey = np.asarray(Image.open(file).convert("RGB"), dtype=np.int64) @ _LUMA
                sums, total_weight = grey.reshape(32, 4, 32, 4).sum(axis=(1, 3)), 4 * 4 * sum(_LUMA)
                rounded_means = (sums + total_weight // 2) // total_weight
                views[int(match[1]), int(match[2])] = rounded_means.astype(np.uint8).ravel()
    if not views:
        raise ValueError(f"{source} holds no image named like coil-100/obj1__0.png.")
    keys = sorted(views)
    X = np.array([views[key] for key in keys])
    objects, angles = np.array(keys).T
    with tempfile.TemporaryDirectory(dir=destination.parent) as folder:
        aside = Path(folder) / destination.name
        np.savez_compressed(aside, X=X, y=objects, angle=angles, built_sha256=_pixels_checksum(X))
        aside.replace(destination)
    if _pixels_checksum(X) != checksum:
        warnings.warn(_OTHER_PIXELS, stacklevel=2)


def read_coil100(path: Path, checksum: str) -> Dataset:
    with np.load(path) as arrays:
        X, y, angles = arrays["X"], arrays["y"], arrays["angle"]
        as_built = str(arrays.get("built_sha256"))
    data = Dataset(X, y.astype(int), pixel_grid=_grid(32), angles=angles.astype(int))
    found = _pixels_checksum(X)
    if found not in (checksum, as_built):
        raise ValueError(
            f"The pixels in {path} do not have the checksum of the study's COIL-100. Delete it to build it again."
        )
    if found != checksum:
        warnings.warn(_OTHER_PIXELS, stacklevel=2)
        data.notices.append(_OTHER_PIXELS)
    return data
