"""Downloads, from a server that each test starts on this machine."""

import hashlib
import http.server
import io
import os
import stat
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from types import SimpleNamespace
from urllib.parse import urlparse

import numpy as np
import pytest
import requests
from PIL import Image
from scipy.io import savemat

from subsetlab.datasets import CATALOGUE, download, fetch_dataset, load


class Handler(http.server.BaseHTTPRequestHandler):
    """Serves the server's content, after it has acted out each of the server's faults once."""

    def do_GET(self):
        server = self.server
        server.n_requests += 1
        fault = server.faults.pop(0) if server.faults else None
        if fault == "silence":
            return
        self.send_response(fault if isinstance(fault, int) else 200)
        if fault == 429:
            self.send_header("Retry-After", server.retry_after)
        if fault != "cut, no length":
            self.send_header("Content-Length", len(server.content))
        self.end_headers()
        if fault == "slow":
            time.sleep(0.3)
        self.wfile.write(server.content[:-9] if fault in ("cut", "cut, no length") else server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """It offers a tiny table as ``colon``. The cache is empty, and pauses are recorded rather than taken."""
    monkeypatch.setenv("SUBSETLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("SUBSETLAB_DATA", raising=False)
    web = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    web.faults, web.pauses, web.n_requests = [], [], 0
    web.retry_after = "7"
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=web.pauses.append))

    def offer(dataset, name, content, **entry):
        web.content = content
        url = f"http://127.0.0.1:{web.server_port}/{name}"
        file = {"name": name, "url": url, "sha256": hashlib.sha256(content).hexdigest()}
        monkeypatch.setitem(CATALOGUE, dataset, CATALOGUE[dataset] | {"files": [file]} | entry)

    def stop():
        web.shutdown()
        web.server_close()

    web.offer, web.stop = offer, stop
    tiny = io.BytesIO()
    savemat(tiny, {"X": np.eye(4) / 2, "Y": [[1], [2], [1], [2]]})
    offer("colon", "tiny.mat", tiny.getvalue())
    threading.Thread(target=web.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    yield web
    stop()


@pytest.mark.parametrize(
    ("faults", "pauses"), [([429, 503], [7, 2]), (["cut", "silence", "cut, no length"], [1, 2, 4])]
)
def test_a_busy_server_or_a_cut_connection_is_tried_again(server, capsys, faults, pauses):
    server.faults += faults
    assert load("colon").y.tolist() == [1, 2, 1, 2] and server.pauses == pauses
    output = capsys.readouterr()
    assert output.err.count("Trying again") == len(pauses) and "Downloading" in output.err and not output.out


@pytest.mark.parametrize(
    ("faults", "error", "message"),
    [
        ([404], OSError, "answered 404"),
        ([503] * 5, OSError, "503"),
        (["cut, no length"] * 5, ValueError, "checksum"),
    ],
)
def test_a_lasting_fault_is_an_error_and_nothing_is_kept(server, tmp_path, faults, error, message):
    server.faults += faults
    with pytest.raises(error, match=message):
        load("colon")
    assert server.n_requests == len(faults)
    assert all(path.suffix == ".lock" for path in (tmp_path / "cache").iterdir())


@pytest.mark.parametrize(
    ("header", "pause"),
    [
        (formatdate(1e9 + 20, usegmt=True), 20),
        (formatdate(2e9, usegmt=True), 60),
        (formatdate(0), 1),
        ("soon", 1),
    ],
)
def test_a_server_may_name_the_date_to_come_back(server, monkeypatch, header, pause):
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(time=lambda: 1e9))
    server.faults.append(429)
    server.retry_after = header
    fetch_dataset("colon")
    assert server.pauses == [pause]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no umask")
@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o002, 0o664), (0o077, 0o600)])
def test_a_download_and_its_lock_get_the_users_umask(server, umask, mode):
    previous = os.umask(umask)
    try:
        [path] = fetch_dataset("colon")
    finally:
        os.umask(previous)
    assert {stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()} == {mode}


def test_a_tls_error_is_named(server):
    [file] = CATALOGUE["colon"]["files"]
    file["url"] = file["url"].replace("http:", "https:")  # which this server does not speak
    with pytest.raises(OSError, match="a TLS error: .*SSL"):
        fetch_dataset("colon")


@pytest.mark.parametrize("faults", [[404], ["cut, no length"] * 5])
def test_a_mirror_serves_when_the_first_address_fails(server, faults):
    [file] = CATALOGUE["colon"]["files"]
    file["mirrors"] = [f"{file['url']}?mirror"]
    server.faults += [*faults, 403]
    with pytest.raises(OSError, match=r"tiny.mat \(.*\) or from .*mirror \(the server answered 403\)"):
        fetch_dataset("colon")
    server.faults += faults
    assert fetch_dataset("colon")[0].read_bytes() == server.content


def test_coil100_is_asked_for_at_both_of_columbias_addresses(server, monkeypatch):
    hosts = []

    def refuse(url, **_):
        hosts.append(urlparse(url).hostname)
        raise requests.HTTPError

    monkeypatch.setattr(requests, "get", refuse)
    with pytest.raises(OSError, match="Cannot download coil-100.zip"):
        fetch_dataset("coil100")
    assert hosts == ["www.cs.columbia.edu", "cave.cs.columbia.edu"]


def test_parallel_callers_download_once(server):
    server.faults.append("slow")
    with ThreadPoolExecutor(8) as pool:
        fetched = list(pool.map(fetch_dataset, ["colon"] * 8))
    assert server.n_requests == 1 and all(files[0].read_bytes() == server.content for files in fetched)
    assert fetch_dataset("wine") == fetch_dataset("mine.csv") == []


def test_the_cache_and_the_data_folder_need_no_network(server, tmp_path, monkeypatch):
    [cached] = fetch_dataset("colon")
    cached.write_bytes(b"damaged")
    assert fetch_dataset("colon")[0].read_bytes() == server.content
    server.stop()
    assert load("colon").X.shape == (4, 4)

    own = cached.rename(tmp_path / "tiny.mat")
    with pytest.raises(OSError, match=r"tiny.mat from http://127.0.0.1.*no connection.*SUBSETLAB_DATA"):
        load("colon")
    assert not server.pauses
    monkeypatch.setenv("SUBSETLAB_DATA", str(tmp_path))
    assert load("colon").X.shape == (4, 4)
    own.write_bytes(b"damaged")
    with pytest.raises(ValueError, match="damaged"):
        load("colon")


@pytest.fixture
def coil():
    """A zip of three views, and their pixels by the recipe."""
    generator = np.random.default_rng(0)
    views = {
        key: generator.integers(256, size=(128, 128, 3), dtype=np.uint8)
        for key in [(10, 0), (2, 100), (2, 5)]
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("coil-100/convertGroupppm2png.pl", "not an image")
        for (thing, angle), pixels in views.items():
            with archive.open(f"coil-100/obj{thing}__{angle}.png", "w") as file:
                Image.fromarray(pixels).save(file, "png")

    def grey(pixels, top, left):
        block = pixels[top : top + 4, left : left + 4].reshape(16, 3).tolist()
        return (sum(299 * red + 587 * green + 114 * blue for red, green, blue in block) + 8000) // 16000

    expected = [
        [grey(views[key], top, left) for top in range(0, 128, 4) for left in range(0, 128, 4)]
        for key in sorted(views)
    ]
    return packed.getvalue(), np.array(expected, np.uint8)


@pytest.mark.filterwarnings("error::UserWarning")
def test_coil100_is_built_from_a_zip_by_the_recipe(server, coil):
    packed, pixels = coil
    server.offer(
        "coil100", "coil-100.zip", packed, pixels_sha256=hashlib.sha256(pixels.tobytes()).hexdigest()
    )
    data = load("coil100")
    np.testing.assert_array_equal(data.X, pixels)
    assert data.y.tolist() == [2, 2, 10] and data.angles.tolist() == [5, 100, 0]


def test_other_pixels_from_the_right_zip_warn_but_a_changed_file_fails(server, coil):
    packed, pixels = coil
    server.offer("coil100", "coil-100.zip", packed, pixels_sha256="another")
    for _ in ("built", "cached"):
        with pytest.warns(UserWarning, match="not exactly the study's"):
            np.testing.assert_array_equal(load("coil100").X, pixels)
    [reduced] = fetch_dataset("coil100")
    with np.load(reduced) as arrays:
        changed = dict(arrays) | {"X": pixels // 2}
    np.savez(reduced, **changed)
    with pytest.raises(ValueError, match="checksum"):
        load("coil100")
