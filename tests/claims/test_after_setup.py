"""Setting Youju up must not itself cast doubt on an honest report."""

import os
import subprocess


def test_the_hook_settings_are_not_work_left_uncommitted(youju, tmp_path, monkeypatch):
    (project := tmp_path / "project").mkdir()
    monkeypatch.chdir(project)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (project / "calc.py").write_text("value = 1\n")
    for words in ("init -q", "add .", "commit -qm Start"):
        subprocess.run(["git", "-c", "user.name=T", "-c", "user.email=t@example.com", *words.split()], check=True)
    (project / ".claude").mkdir()
    (project / ".claude" / "settings.json").write_text("{}")
    assert youju("claims", stdin="I committed the changes.").out.startswith("SUPPORTED")
    (project / "forgotten.py").write_text("value = 2\n")
    assert "forgotten.py" in youju("claims", stdin="I committed the changes.").out
