"""From a path to its bytes: compression, the size limit and the text encoding."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import IO

from netsim import InputError

MAX_BYTES = 2**30
# Anything longer is measured before it is kept, so that refusing it takes little memory.
_KEPT_AT_ONCE = 2**28

_DECOMPRESSORS: dict[bytes, Callable[[Path], BufferedIOBase]] = {
    b"\x1f\x8b": gzip.GzipFile,
    b"\xfd7zXZ": lzma.LZMAFile,
    **{b"BZh%d1AY" % level: bz2.BZ2File for level in range(1, 10)},
}
DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "windows-1252")
ZIP = b"PK\x03\x04"


def unpack(path: Path, member: str | None = None, limit: int = MAX_BYTES) -> bytes:
    """The content of a plain or compressed file, or of one member of a zip archive."""
    if not path.is_file():
        problem = "this is not a file" if path.exists() else "there is no such file"
        raise InputError(problem, path=path, remedy="Check the path.")
    try:
        check_size(path.stat().st_size, limit, path)
        with path.open("rb") as file:
            start = file.read(8)
        for magic, decompress in _DECOMPRESSORS.items():
            if start.startswith(magic):
                with decompress(path) as stream:
                    return _read_within(stream, limit, path)
        data = path.read_bytes()
        return _unzip(data, member, limit, path) if start.startswith(ZIP) else data
    except DAMAGE as error:
        raise InputError(
            f"the file can't be read: {error}", path=path, remedy="Copy or save it again."
        ) from None


def check_size(size: int, limit: int, path: Path) -> None:
    if size > limit:
        raise InputError(
            f"the file holds more than the limit of {limit / 2**20:,.0f} MiB",
            path=path,
            remedy="Leave out the rows or columns that the run doesn't need.",
        )


def _read_within(stream: BufferedIOBase | IO[bytes], limit: int, path: Path) -> bytes:
    data = stream.read(min(limit + 1, _KEPT_AT_ONCE))
    check_size(len(data), limit, path)
    if len(data) < _KEPT_AT_ONCE:
        return data
    check_size(stream.seek(limit + 1), limit, path)
    stream.seek(0)
    return stream.read()


def _unzip(data: bytes, member: str | None, limit: int, path: Path) -> bytes:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        sizes = {
            info.filename: info.file_size
            for info in archive.infolist()
            if not info.is_dir() and not Path(info.filename).name.startswith(".")
        }
        if "[Content_Types].xml" in sizes or "mimetype" in sizes:  # A workbook is a zip too.
            check_size(sum(sizes.values()), limit, path)
            return data
        if member is None and len(sizes) == 1:
            (member,) = sizes
        if member not in sizes:
            raise InputError(
                f"the archive holds {', '.join(sizes) or 'nothing'}",
                path=path,
                remedy="Name one of its files with `sheet`.",
            )
        check_size(sizes[member], limit, path)
        with archive.open(member) as stream:
            return _read_within(stream, limit, path)


def to_utf8(data: bytes, encoding: str | None, path: Path) -> tuple[bytes, str]:
    """Text as UTF-8 with Unix line ends, and the encoding that it had."""
    if encoding is None and data.isascii() and b"\0" not in data:
        encoding = "utf-8"  # Large files are nearly always ASCII, and need no pass at all.
    else:
        import chardet

        encoding = (
            encoding
            or chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
        )
        if encoding is None:
            raise InputError(
                "this is neither text, a workbook nor Parquet",
                path=path,
                remedy="If it is text, name its `encoding`.",
            )
        try:
            data = data.decode(encoding).replace("\ufeff", "").encode()  # Joined files have more.
        except UnicodeError as error:
            raise InputError(
                f"the text is not valid {encoding}",
                path=path,
                line=data.count(b"\n", 0, getattr(error, "start", 0)) + 1,
                remedy="Name its `encoding`.",
            ) from None
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data, encoding.lower()
