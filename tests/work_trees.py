"""Real git repositories that know nothing of this machine's settings."""

import os
import subprocess

import pytest


@pytest.fixture(name="project")
def project_fixture(tmp_path, monkeypatch):
    """The current folder: a repository with one commit, and no .gitignore."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    root = new_repository(tmp_path / "project", {"app.py": "x = 1\n", "lib/util.py": "y = 1\n", "README.md": "Hi\n"})
    monkeypatch.chdir(root)
    return root


def git(root, *arguments):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]
    return subprocess.run(["git", *settings, *arguments], cwd=root, check=True, capture_output=True).stdout


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Change", "--allow-empty")


def new_repository(root, files):
    write(root, files)
    git(root, "init", "-q")
    commit(root)
    return root
