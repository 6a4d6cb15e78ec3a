"""Reading a zip as people make them, and the tar archive in which a build leaves its sandbox."""

import io
import stat
import tarfile
import zlib
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from fogline.scripts.players.answers import BotError
from fogline.scripts.players.snapshots.files import (
    LONGEST_PATH_BYTES,
    Files,
    check_size,
    inner_path,
    is_clutter,
)

_ENCRYPTED = 1


def write_zip(files: Files) -> bytes:
    target = io.BytesIO()
    with ZipFile(target, "w") as archive:
        for path, content in files.items():
            info, kind = ZipInfo(path), stat.S_IFLNK if isinstance(content, str) else stat.S_IFREG
            info.external_attr = (kind | 0o755) << 16
            archive.writestr(info, content, ZIP_DEFLATED)
    return target.getvalue()


def read_zip(source: IO[bytes], only_links: bool = False) -> Files:
    """Paths and sizes are checked first. With `only_links`, every file is left empty."""
    check_size([source.seek(0, io.SEEK_END)])
    try:
        with _opened(source) as archive:
            paths = {info: inner_path(info.filename) for info in archive.infolist()}
            kept = {
                path: info
                for info, path in paths.items()
                if not info.filename.endswith(("/", "\\"))
                and not any(map(is_clutter, path.split("/")))
            }
            check_size(info.file_size for info in kept.values())
            return {path: _content(archive, info, only_links) for path, info in kept.items()}
    except (BadZipFile, EOFError, NotImplementedError, OSError, ValueError, zlib.error) as error:
        raise BotError(f"is not a zip that can be read: {error}") from None


def _opened(source: IO[bytes]) -> ZipFile:
    """macOS and Linux write names in UTF-8 without saying so, where the format means CP437."""
    try:
        return ZipFile(source, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return ZipFile(source)


def _content(archive: ZipFile, info: ZipInfo, only_links: bool) -> bytes | str:
    if info.flag_bits & _ENCRYPTED:
        raise BotError("has a password; make the zip without one")
    # Python unpacks the other methods without a bound, whatever size the entry declares.
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BotError("is compressed in a rare way; make the zip with Deflate")
    with archive.open(info) as file:
        if stat.S_ISLNK(info.external_attr >> 16):
            return file.read(LONGEST_PATH_BYTES + 1).decode()
        return b"" if only_links else file.read(info.file_size + 1)


def read_tar(source: bytes) -> Files:
    try:
        with tarfile.open(fileobj=io.BytesIO(source), mode="r:") as archive:
            members = [member for member in archive if not (member.isdir() or member.isdev())]
            sized = (archive.getmember(m.linkname) if m.islnk() else m for m in members)
            check_size(member.size for member in sized)
            return {inner_path(member.name): _member_content(archive, member) for member in members}
    except (tarfile.TarError, KeyError, RecursionError) as error:
        raise BotError(f"left files that cannot be read: {error}") from None


def _member_content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes | str:
    file = None if member.issym() else archive.extractfile(member)
    return file.read() if file else member.linkname
