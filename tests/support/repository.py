"""A scratch git repository, with one commit on `main` that `origin` has too."""

import os
import subprocess
from pathlib import Path

COMMITTED = {
    ".gitignore": ".env\ndata/\nnode_modules/\nbuild/\n",
    "README.md": "# Shop\n",
    "src/app.py": "print('app')\n",
    "src/util.py": "print('util')\n",
}


class Repo:
    def __init__(self, root: Path, files=COMMITTED):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "-qb", "main")
        self.git("config", "user.name", "dev")
        self.git("config", "user.email", "dev@example.com")
        if files:
            self.commit(files, "Start")
            self.git("remote", "add", "origin", "https://git.example/shop.git")
            self.pushed("main")
            self.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")

    def git(self, *words):
        env = {"PATH": os.environ["PATH"], "HOME": str(self.root.parent)}
        done = subprocess.run(["git", *words], cwd=self.root, env=env, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def commit(self, files, subject="Work", *options):
        self.write(files)
        self.git("add", "-f", "--", *files)
        self.git("commit", "-qm", subject, *options)

    def pushed(self, branch):
        self.git("update-ref", f"refs/remotes/origin/{branch}", branch)
