"""Installing the service, asking how it is, and removing it. A user has one, whichever home it watches."""

import json
import sys
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from platformdirs import user_state_path

from awkwardly.errors import ServiceError
from awkwardly.service.managers import NOTE, manager_for
from awkwardly.watching.locks import try_lock

WAIT_SECONDS = 30.0  # for the process to start or to end
_SHOWN_LINES = 6


@dataclass(frozen=True, slots=True)
class Plan:
    """What the service does. It holds no way to sign in: the store keeps that with each source."""

    home: str
    sources: list[str] = field(default_factory=list)  # with none, all known ones
    tag: bool = False
    flag: bool = False
    drafts: bool = False
    me: list[str] = field(default_factory=list)
    account: str | None = None
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ServiceStatus:
    installed: bool
    running: bool
    manager: str
    definition: str
    plan: Plan | None
    log: list[str]  # the last lines of the present or the latest run


class Service:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or user_state_path("awkwardly", appauthor=False)
        self.manager = manager_for(self.folder)
        self.log = self.folder / "service.log"
        self._plan, self._lock = self.folder / "service.json", self.folder / "service.lock"

    def definition(self) -> str:
        # With -P, a folder named awkwardly in the working directory cannot stand in for the package.
        command = [sys.executable, "-P", "-m", "awkwardly", "service", "run", str(self.folder)]
        return self.manager.definition(command)

    def install(self, plan: Plan) -> Path | None:
        """Start it in place of any earlier one. If the owner had written a definition, say where that is kept."""
        kept = self.remove()
        for path, text, encoding in (
            (self._plan, json.dumps(asdict(plan), indent=2), "utf-8"),
            (self.manager.file, self.definition(), self.manager.encoding),
        ):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            path.write_text(text, encoding)
        try:
            self.manager.start()
        except ServiceError:
            self.remove()
            raise
        self._wait_until(running=True)
        return kept

    def remove(self) -> Path | None:
        """Stop it and delete its files. A definition that the owner wrote is renamed instead, and returned."""
        self.manager.stop()
        if not self._wait_until(running=False):
            raise ServiceError(f"{self.manager.name} has not stopped the service; try again in a moment")
        file, kept = self.manager.file, None
        if file.exists() and NOTE not in file.read_text(self.manager.encoding, "replace"):
            kept = file.rename(file.with_name(f"{file.name}.{time.strftime('%Y%m%d-%H%M%S')}.old"))
        for path in (file, self._plan, self.log, self._lock):
            path.unlink(missing_ok=True)
        return kept

    def exists(self) -> bool:
        return self.manager.file.exists() or self._plan.exists()

    def status(self) -> ServiceStatus:
        plan, log = None, []
        with suppress(FileNotFoundError):
            plan = self.plan()
            log = self.log.read_text("utf-8", "replace").splitlines()[-_SHOWN_LINES:]
        installed = plan is not None and self.manager.is_registered()
        return ServiceStatus(
            installed, self._is_running(), self.manager.name, str(self.manager.file), plan, log
        )

    def plan(self) -> Plan:
        try:
            return Plan(**json.loads(self._plan.read_bytes()))
        except (ValueError, TypeError) as error:
            raise ServiceError(f"{self._plan} is damaged; run `awkwardly service install` again") from error

    def try_lock(self) -> AbstractContextManager[bool]:
        """The running service holds this lock, which tells on every system whether it runs."""
        return try_lock(self._lock)

    def _is_running(self) -> bool:
        if not self._lock.exists():
            return False
        with self.try_lock() as free:
            return not free

    def _wait_until(self, *, running: bool) -> bool:
        deadline = time.monotonic() + WAIT_SECONDS
        while self._is_running() != running:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.1)
        return True
