"""A sweep: every combination of some settings, each measured in a fresh process, and a check that they agree."""

import functools
import itertools
import shlex
import shutil
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from vatmine.errors import InputError
from vatmine.experiment import inputs
from vatmine.experiment.measure import Stand, measure_vatmine
from vatmine.experiment.results import Results, Row, Trial, alternate
from vatmine.generate import generate
from vatmine.options.checks import flag, one_of, size_in_bytes, whole
from vatmine.options.query import Query
from vatmine.options.reading import Reading
from vatmine.options.resources import Allowance
from vatmine.storage.session.locks import temp_folder

SIZES = ("memory", "buffer_size", "page_size")
QUESTION = ("records", "min_support", "min_count")  # the axes that change the answer
AXES = (*QUESTION, *SIZES, "threads", "store", "persistence", "order", "algorithm")
KEYS = ("data", "options", *AXES, "session", "evict")


def _whole(text: str, name: str) -> int:
    return whole(int(text) if text.isdecimal() else text, name)


def _check_value(axis: str, text: str) -> None:
    setting: dict[str, Any] = {axis: text}
    if axis in SIZES:
        size_in_bytes(text, axis)
    elif axis in ("records", "min_count", "threads"):
        _whole(text, axis)
    elif axis in ("store", "persistence"):
        Allowance(**setting)
    else:
        Query(**setting)


@dataclass
class Sweep:
    """The fields, and the names in AXES, are the keys of a TOML file and the flags of the command."""

    axes: dict[str, list[str]] = field(default_factory=dict)
    data: str = ""
    generate: str = ""
    seed: int = 0
    shape: dict[str, float] = field(default_factory=dict)
    options: str = ""  # further flags of `vatmine mine`, the same at every point
    repeats: int = 3
    time_limit: float = 600.0
    session: bool = False
    evict: bool = False
    temp_dir: str = ""

    @classmethod
    def of(cls, config: Path | None = None, **given: Any) -> "Sweep":
        """The settings of a TOML file, if there is one, overruled by those given."""
        settings = _read(config) if config else {}
        for one, other in itertools.chain(*map(itertools.permutations, [("data", "generate"), QUESTION[1:]])):
            if one in given:
                settings.pop(other, None)
        settings |= given
        values = {axis: settings.pop(axis) for axis in AXES if axis in settings}
        lists = {axis: value if isinstance(value, list | tuple) else [value] for axis, value in values.items()}
        defaults = {each.name: getattr(cls(), each.name) for each in fields(cls)[1:]}
        for name, value in settings.items():
            if name not in defaults:
                raise InputError(f"{config}: {name} is not a setting; choose from {', '.join([*defaults, *AXES])}")
            if type(value) is not type(defaults[name]) and (name, type(value)) != ("time_limit", int):
                raise InputError(f"{config}: {name} = {value!r} has the wrong type; write it like {defaults[name]!r}")
        sweep = cls({axis: list(dict.fromkeys(map(str, value))) for axis, value in lists.items() if value}, **settings)
        sweep.check()
        return sweep

    def check(self) -> None:
        if bool(self.data) == bool(self.generate):
            raise InputError("an experiment needs one source of data; give an input file or --generate")
        if self.generate:
            one_of(self.generate, "generate", inputs.EXTENSIONS)
            if "records" not in self.axes:
                raise InputError("--generate needs a number of records; add --records N")
            generate(self.generate, 0, self.seed, self.shape)
        elif not Path(self.data).is_file():
            raise InputError(f"{self.data}: no such file; name the input of the experiment")
        if self.axes.keys() >= {"min_support", "min_count"}:
            raise InputError("--min-support and --min-count both set the threshold; give one of them")
        whole(self.repeats, "repeats")
        Allowance(time_limit=self.time_limit, temp_dir=self.temp_dir or None)
        for axis, values in self.axes.items():
            for value in values:
                _check_value(axis, value)
        if taken := {word.partition("=")[0] for word in self.flags} & {*map(flag, [*AXES, "session", "time_limit"])}:
            raise InputError(f"--options holds {min(taken)}; give that to the experiment itself")

    @property
    def flags(self) -> list[str]:
        try:
            return shlex.split(self.options)
        except ValueError as error:
            raise InputError(f"--options: {error}; write the flags as for a shell") from None

    @property
    def varied(self) -> list[str]:
        return [axis for axis, values in self.axes.items() if len(values) > 1]

    def _data_name(self) -> str:
        """It changes when the data does, so that old rows are not taken for new."""
        if self.generate:
            shape = [f"{name}={value}" for name, value in sorted(self.shape.items())]
            return " ".join([self.generate, f"seed={self.seed}", *shape])
        status = Path(self.data).stat()
        return f"file {Path(self.data).name} bytes={status.st_size} modified={status.st_mtime_ns}"

    def points(self) -> list[Row]:
        common = {"data": self._data_name(), "options": shlex.join(["mine", *self.flags]), "evict": str(self.evict)}
        points = []
        for values in itertools.product(*self.axes.values()):
            point = dict.fromkeys(AXES, "") | dict(zip(self.axes, values, strict=True))
            points.append(common | point | {"session": str(self.session or point["persistence"] == "persistent")})
        return points

    def input_of(self, point: Row, folder: Path, reading: Reading) -> Path:
        if self.generate:
            return inputs.generated(folder, self.generate, int(point["records"]), self.seed, self.shape)
        source = Path(self.data).absolute()
        return inputs.first_records(folder, source, int(point["records"]), reading) if point["records"] else source


def _read(config: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(config.read_text("utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(f"{config}: {getattr(error, 'strerror', error)}; give a TOML file of settings") from None
    if isinstance(settings.get("data"), str):
        settings["data"] = str(config.parent / settings["data"])
    return settings


def _run_point(sweep: Sweep, point: Row, work: Path, reading: Reading, limit: float | None) -> dict[str, Any]:
    stand = Stand(work / "run", limit, sweep.evict)
    flags = [f"{flag(axis)}={point[axis]}" for axis in AXES if point[axis] and axis != "records"]
    session = ["--session", stand.folder / "session"] if point["session"] == "True" else []
    return measure_vatmine(
        ["mine", sweep.input_of(point, work / "data", reading), *flags, *session, *sweep.flags], stand
    )


def run_sweep(sweep: Sweep, results: Results, reading: Reading) -> Iterator[Row]:
    """The rows that were missing, as they are measured. One size of data is on disk at a time.

    `reading` has those of the sweep's flags that say how its file is read.
    """
    if sweep.data and "records" in sweep.axes:
        inputs.check_can_be_cut(Path(sweep.data), reading)
    with temp_folder(Path(sweep.temp_dir) if sweep.temp_dir else None) as work:
        for _, points in itertools.groupby(sweep.points(), lambda point: point["records"]):
            runs = [(point, functools.partial(_run_point, sweep, point, work, reading)) for point in points]
            yield from alternate([Trial(*run, lambda: sweep.time_limit) for run in runs], results, sweep.repeats)
            shutil.rmtree(work / "data", ignore_errors=True)


def disagreements(sweep: Sweep, results: Results) -> list[list[Row]]:
    """For each question that got several answers, a row with each."""
    answers: dict[tuple[str, ...], dict[str, Row]] = defaultdict(dict)
    for row in (row for point in sweep.points() for row in results.of(point) if row["status"] == "ok"):
        answers[tuple(row[axis] for axis in QUESTION)].setdefault(row["answer"], row)
    return [list(rows.values()) for rows in answers.values() if len(rows) > 1]
