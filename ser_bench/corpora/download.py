"""Fetching and unpacking an archive."""

import logging
import zipfile
from dataclasses import dataclass
from pathlib import Path

from ser_bench.errors import InputError
from ser_bench.options import Progress
from ser_bench.runtime.files import publish_folder, staged


@dataclass
class _Bar:
    """The part of tqdm's interface that pooch calls."""

    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        self.progress.update("Downloading (kB)", min(self.done, self.total) // 1000, self.total // 1000)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass


def download(address: str, md5: str, target: Path, progress: Progress) -> Path:
    """Unpack the zip file at `address` as `target`. A failure leaves nothing behind."""
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    progress.notice(f"Downloading {address} to {target}.")
    try:
        with staged(target.parent) as work:
            fetcher = pooch.HTTPDownloader(progressbar=_Bar(progress), chunk_size=1 << 16, timeout=(5, 60))
            archive = pooch.retrieve(address, f"md5:{md5}", fname="archive.zip", path=work, downloader=fetcher)
            with zipfile.ZipFile(archive) as opened:
                opened.extractall(work / "unpacked")
            if not publish_folder(work / "unpacked", target):
                publish_folder(work / "unpacked", target / md5)
    except ValueError as error:
        raise InputError("the checksum does not match") from error
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(getattr(error, "strerror", None) or type(error).__name__) from error
    return target
