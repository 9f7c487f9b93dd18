"""Download one file: verified, retried, and once however many processes ask for it."""

import math
import sys
import time
from pathlib import Path

import pooch
import requests
from filelock import FileLock
from tqdm import tqdm
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader, MaxRetryError

#: Seconds before each new attempt, unless the server asks for longer.
PAUSES = (1, 2, 4, 8)
_LONGEST_PAUSE = 60
_TIMEOUT = 30
_BUSY = (408, 429, 500, 502, 503, 504)


def download(urls: list[str], sha256: str, path: Path) -> None:
    """Put the file at ``path`` from the first address that has it, unless it is there already.

    A damaged download is never kept.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    pooch.get_logger().setLevel("WARNING")
    errors: dict[str, Exception] = {}
    with FileLock(f"{path}.lock"):
        for url in urls:
            try:
                _retrieve(url, sha256, path)
                return
            except (requests.RequestException, ValueError) as error:
                errors[url] = error
    raise _failure(errors, path.name) from errors[urls[0]]


def _retrieve(url: str, sha256: str, path: Path) -> None:
    # pooch's own retries would repeat a 404 or a missing network, and ignore how long a server asks us to wait.
    for pause in (*PAUSES, None):
        try:
            pooch.retrieve(url, f"sha256:{sha256}", path.name, path.parent, downloader=_stream)
            return
        except (requests.RequestException, ValueError) as error:
            if pause is None or not _may_pass(error):
                raise
            pause = max(pause, _asked_pause(error))
            print(f"{path.name}: {_reason(error)}. Trying again in {pause} s.", file=sys.stderr)
            time.sleep(pause)


def _stream(url: str, destination: str, _: object) -> None:
    """One line in a log, and a bar beneath it on a terminal."""
    with requests.get(url, stream=True, timeout=_TIMEOUT) as response:
        response.raise_for_status()
        print(f"Downloading {url}", file=sys.stderr)
        # pooch's temporary file is private, while one made afresh gets the user's umask, as a shared cache needs.
        Path(destination).unlink()
        total = int(response.headers.get("Content-Length", 0)) or None
        bar = tqdm(total=total, unit="B", unit_scale=True, leave=False, disable=None)
        with bar, Path(destination).open("xb") as file:
            for chunk in response.iter_content(2**16):
                file.write(chunk)
                bar.update(response.raw.tell() - bar.n)  # the total counts bytes as sent, perhaps compressed


def _may_pass(error: Exception) -> bool:
    """A busy server or a cut connection may pass. A wrong address or a machine without a network will not."""
    if isinstance(error, requests.HTTPError):
        return error.response is not None and error.response.status_code in _BUSY
    never_connected = bool(error.args) and isinstance(error.args[0], MaxRetryError)
    return not never_connected


def _asked_pause(error: Exception) -> int:
    if not isinstance(error, requests.HTTPError) or error.response is None:
        return 0
    try:
        seconds = Retry().parse_retry_after(error.response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0
    return min(math.ceil(seconds), _LONGEST_PAUSE)


def _reason(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.exceptions.SSLError):
        return f"a TLS error: {getattr(error.args[0], 'reason', error)}"
    if isinstance(error, requests.RequestException):
        return "the connection was cut" if _may_pass(error) else "no connection"
    return "wrong checksum"  # which a cut also gives, if the server did not state the length


def _failure(errors: dict[str, Exception], name: str) -> Exception:
    if not any(isinstance(error, requests.RequestException) for error in errors.values()):
        urls = " and from ".join(errors)
        return ValueError(f"The download of {name} from {urls} has a wrong checksum, and was not kept.")
    attempts = " or from ".join(f"{url} ({_reason(error)})" for url, error in errors.items())
    return OSError(
        f"Cannot download {name} from {attempts}. "
        "Put the file in a folder, and name that folder in SUBSETLAB_DATA."
    )
