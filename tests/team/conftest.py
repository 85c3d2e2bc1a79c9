import subprocess

import pytest

from footnote.base.settings import Settings
from footnote.team import Team
from support.files import write
from support.postgres import Postgres
from support.programs import lacking, require
from support.voyage import voyage  # noqa: F401


@pytest.fixture(scope="session")
def postgres():
    with Postgres(require("initdb")) as server:
        if not server.has_pgvector():
            lacking("pgvector 0.8 or later")
        yield server


@pytest.fixture
def url(postgres, monkeypatch):
    """An empty database, which the environment points to."""
    url = postgres.new_database()
    monkeypatch.setenv("FOOTNOTE_TEAM_URL", url)
    monkeypatch.setenv("FOOTNOTE_TEAM_DEADLINE_SECONDS", "60")
    return url


@pytest.fixture
def connect():
    teams = []

    def connect(url, deadline=60):
        teams.append(Team(Settings(team_url=url, team_deadline_seconds=deadline)))
        return teams[-1]

    yield connect
    for team in teams:
        team.close()


@pytest.fixture
def team(connect, url):
    return connect(url)


class Repository:
    def __init__(self, root, remote):
        self.root = root
        root.mkdir(parents=True)
        self.git("init", "-q")
        if remote:
            self.git("remote", "add", "origin", remote)

    def git(self, *arguments):
        identity = "-c", "user.name=Test", "-c", "user.email=test@example.com"
        command = [require("git"), *identity, *arguments]
        return subprocess.check_output(command, cwd=self.root, text=True).strip()

    def commit(self, files):
        write(self.root, files)
        self.git("add", "--force", "--all")
        self.git("commit", "-qm", "Change")
        self.head = self.git("rev-parse", "HEAD")
        return self


@pytest.fixture
def repository(tmp_path):
    """Makes a repository with one commit."""

    def repository(name, files, remote="https://github.com/acme/{}.git"):
        return Repository(tmp_path.resolve() / name, remote and remote.format(name)).commit(files)

    return repository


@pytest.fixture
def billing(repository):
    return repository(
        "billing",
        {
            "src/invoices.py": (
                '"""Invoices."""\n\n\n'
                "def prorate_invoice(days, price):\n"
                '    """Charge for the days of the month that were used."""\n'
                "    return price * days / 30\n"
            ),
            "src/refunds.py": "def issue_refund(payment):\n    return -payment.amount\n",
            "README.md": "# Billing\n\nThis service charges customers.\n",
        },
    )
