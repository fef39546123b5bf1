"""The folder that holds an installation's data. This module does not need Django."""

import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs

from dictionaries.files import InputError

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Home:
    path: Path

    @classmethod
    def locate(cls, given: Path | None = None) -> Self:
        path = given or os.environ.get("NOMENA_HOME") or platformdirs.user_data_dir("nomena")
        return cls(Path(path).expanduser().absolute())

    def create(self) -> Self:
        """Make the folder, for its owner alone, unless it is there. Refuse a newer format."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if int(self._written_once("format", str(FORMAT))) > FORMAT:
            raise InputError(f"{self.path} was made by a newer release of Nomena.")
        return self

    def exists(self) -> bool:
        return (self.path / "format").exists()

    def secret_key(self) -> str:
        return self._written_once("secret-key", secrets.token_urlsafe(50))

    def _written_once(self, name: str, value: str) -> str:
        path = self.path / name
        if not path.exists():
            # Linking a finished file lets the first of several processes win, and whole.
            with (
                tempfile.NamedTemporaryFile("w", dir=self.path) as draft,
                suppress(FileExistsError),
            ):
                print(value, file=draft, flush=True)
                os.link(draft.name, path)
        return path.read_text().strip()

    def folder(self, name: str) -> Path:
        """A folder of the home, private even if the home itself is not."""
        (self.path / name).mkdir(mode=0o700, exist_ok=True)
        return self.path / name

    @property
    def cache(self) -> Path:
        return self.folder("cache")
