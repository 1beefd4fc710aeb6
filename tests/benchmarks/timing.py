"""A command that is timed in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from time import perf_counter

HERE = Path(__file__).parent


@dataclass
class Job:
    """A command. It reports figures as JSON on stdout, or in the `results` file of a run."""

    name: str
    command: list
    results: Path | None = None
    cold: bool = False
    threads: int = 0
    repeats: int = 0
    """Fewer than usual, for a slow job."""
    runs: list = field(default_factory=list)

    def run(self):
        with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile() as errors:
            environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if self.cold else {})
            environment |= {"TEXTMINE_WORKERS": str(self.threads)} if self.threads else {}
            start = perf_counter()
            process = subprocess.Popen(
                [sys.executable, *map(str, self.command)],
                stdout=subprocess.PIPE,
                stderr=errors,
                env=environment,
            )
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
            figures = {"process": perf_counter() - start, "megabytes": usage.ru_maxrss / 1024}
            if status:
                errors.seek(0)
                sys.exit(f"{self.name} failed:\n{errors.read().decode()}")
        if sys.platform == "darwin":
            figures["megabytes"] /= 1024
        if self.results:
            return figures | json.loads(self.results.read_bytes())["runs"][0]["metrics"]
        return figures | (json.loads(output) if output.startswith(b"{") else {})

    def figure(self, name, form):
        values = [run[name] for run in self.runs if name in run]
        return form.format(median(values)) if values else ""
