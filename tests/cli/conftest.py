import csv
import io
from pathlib import Path
from typing import NamedTuple

import pytest

from jostle._cli import main


class Run(NamedTuple):
    code: int
    out: str
    error: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))

    def numbers(self, *columns):
        return [[float(row[column]) for column in columns] for row in self.rows]


@pytest.fixture
def jostle(tmp_path, monkeypatch, capsysbinary):
    """Run the command in an empty folder, with `table` saved there as in.csv."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, table=None):
        if table is not None:
            Path("in.csv").write_bytes(table.encode() if isinstance(table, str) else table)
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        out, error = (stream.decode(errors="replace") for stream in capsysbinary.readouterr())
        return Run(code, out, "".join(line for line in error.splitlines(True) if "compiling" not in line))

    return run
