"""The audit file: a line of JSON for each request, on the disk before the reply is sent."""

import asyncio
import io
import os
from datetime import UTC, datetime
from typing import Any

import orjson

from fuzzykb.errors import FileError


class Audit:
    """Workers share the file, since a single write in append mode is never split by another."""

    def __init__(self, path: str) -> None:
        try:
            self._file = io.FileIO(path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600))
            os.fsync(self._file.fileno())
            size = self._file.seek(0, os.SEEK_END)
            self._file.seek(max(size - 1, 0))
            self._is_torn = self._file.read(1) not in (b"", b"\n")
        except OSError as error:
            raise FileError(f"cannot keep an audit in {path}: {error.strerror}", file=path) from None
        self._turn, self._written, self._synced = asyncio.Lock(), 0, 0

    def close(self) -> None:
        self._file.close()

    async def record(self, facts: dict[str, Any]) -> None:
        """By group commit: one sync serves every line that was written before it began."""
        line = orjson.dumps({"time": datetime.now(UTC), **facts}, option=orjson.OPT_APPEND_NEWLINE)
        if self._is_torn:  # a power cut or a full disk left half a line
            line = b"\n" + line
        self._is_torn = self._file.write(line) != len(line)
        if self._is_torn:
            raise OSError("the disk is full")
        self._written += 1
        own = self._written
        async with self._turn:
            if self._synced < own:
                written = self._written
                await asyncio.to_thread(os.fsync, self._file.fileno())
                self._synced = written
