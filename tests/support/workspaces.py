"""Real workspaces in real repositories."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import kb

NOTES = {
    "crane.md": """# Harbour crane

The harbour crane is a rail-mounted crane at North Quay. The harbour crane lifts at most 40 tonnes.
The harbour crane was built in 1987 by Ostwick Engineering.

## Operation

The harbour crane must not work in winds above 20 metres per second. Its cables are replaced every 5 years.
""",
    "quay.md": """# North Quay

North Quay is the oldest berth in the port. North Quay is 210 metres long.
The water at North Quay is 9 metres deep at low tide.

## Use

Timber ships unload at North Quay with the harbour crane. Parking is not allowed on North Quay.
""",
    "ferry.md": """# Island ferry

The island ferry is a passenger boat that serves Skerry Island. The island ferry carries 120 passengers.
The island ferry leaves North Quay at 07:30 on weekdays. A return ticket costs 14 euros.
""",
}
QUESTIONS = [
    "How many tonnes does the harbour crane lift?",
    "How long is North Quay?",
    "How many passengers does the island ferry carry?",
    "Who built the harbour crane?",
    "What does a return ticket cost?",
    "How deep is the water at North Quay?",
]
CRANE = "wiki/topics/harbour-crane.md"


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Workspace(kb.Listener):
    """`wiki` is the facade, in this process. `kb()` is the command, in another."""

    def __init__(self, root):
        self.root = root
        self.notices = []
        self.wiki = kb.open(root, listener=self)

    @classmethod
    def make(cls, root, **options):
        kb.init(root, **options)
        return cls(root)

    def notice(self, message):
        self.notices.append(message)

    def kb(self, *arguments, stdin="", env=None):
        done = subprocess.run(
            [sys.executable, "-m", "kb", *map(str, arguments)],
            cwd=self.root,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
        )
        assert "Traceback" not in done.stderr and "bug in kb" not in done.stderr, done.stderr
        return Run(done.returncode, done.stdout, done.stderr)

    def git(self, *arguments, check=True):
        done = subprocess.run(
            ["git", *map(str, arguments)], cwd=self.root, capture_output=True, encoding="utf-8"
        )
        assert not (check and done.returncode), done.stderr
        return done.stdout.strip()

    def clone(self, target, *options):
        self.git("clone", "-q", *options, self.root.as_uri(), target)
        return Workspace(target)

    def read(self, path):
        return (self.root / path).read_text("utf-8")

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text.encode() if isinstance(text, str) else text)

    def change(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new, 1))

    def drop(self, sources):
        for name, text in sources.items():
            self.write(f"raw/{name}", text)

    def configure(self, text):
        self.write("schema/kb.toml", text)

    def commit(self, message="By hand"):
        self.git("add", "-A", ".")
        self.git("commit", "-qm", message)

    def commits(self):
        return int(self.git("rev-list", "--count", "HEAD"))

    def pages(self):
        """Every file of the wiki but the log."""
        files = (file for file in sorted((self.root / "wiki").rglob("*.md")) if file.name != "log.md")
        return {file.relative_to(self.root).as_posix(): file.read_text("utf-8") for file in files}

    def all_text(self):
        return "\n".join(self.pages().values())
