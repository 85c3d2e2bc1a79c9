import pytest

from support.files import write

RETRY = """\
import time


def retry(job):
    while not job():
        time.sleep(backoff())


def backoff():
    return 1
"""


@pytest.fixture
def project(root):
    files = {"jobs/retry.py": RETRY, "mail.py": "def deliver(letter):\n    return letter.post()\n"}
    return write(
        root, files | {".git/HEAD": "", ".gitignore": "secret.py\n", "secret.py": "x = 1\n"}
    )
