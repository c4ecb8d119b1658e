import os
import random
import shutil

import pytest
from work_trees import commit, git, new_repository, project_fixture, write  # noqa: F401

from youju.runs.tree import Repository
from youju.runs.tree_files import matching

ODD_NAMES = ["数据 1.py", "-n", "a\nb", 'q"[*].py', ":(top)x", os.fsdecode(b"caf\xe9.py")]


def replace_with_a_folder(root):
    (root / "app.py").unlink()
    write(root, {"app.py/inner": "1"})


def replace_with_a_link(root):
    (root / "lib").rename(root.parent / "elsewhere")
    (root / "lib").symlink_to("../elsewhere")


def hide_an_edit(flag):
    return lambda root: (git(root, "update-index", flag, "app.py"), write(root, {"app.py": "x = 2\n"}))


CHANGES = {
    "edit of the same size": (lambda root: write(root, {"app.py": "x = 2\n"}), ["app.py"]),
    "deletion": (lambda root: shutil.rmtree(root / "lib"), ["lib/util.py"]),
    "mode": (lambda root: (root / "app.py").chmod(0o755), ["app.py"]),
    "dangling link": (lambda root: (root / "link").symlink_to("nowhere"), ["link"]),
    "rename": (lambda root: git(root, "mv", "app.py", "b.py"), ["app.py", "b.py"]),
    "intent to add": (lambda root: (write(root, {"n.py": "1"}), git(root, "add", "-N", "n.py")), ["n.py"]),
    "file to folder": (replace_with_a_folder, ["app.py", "app.py/inner"]),
    "folder to link": (replace_with_a_link, ["lib", "lib/util.py"]),
    "odd names": (
        lambda root: write(root, dict.fromkeys(ODD_NAMES, "1")),
        sorted([*ODD_NAMES[:-1], "caf\\xe9.py"]),
    ),
}


@pytest.mark.parametrize(("change", "paths"), CHANGES.values(), ids=CHANGES)
def test_a_change_is_seen_and_committing_it_is_none(project, change, paths):
    repository = Repository.at(project / "lib")
    clean = repository.state()
    change(project)
    edited = repository.state()
    assert repository.differences(clean) == paths
    commit(project)
    assert repository.state_of("HEAD").digest == edited.digest != clean.digest
    write(project, {"later.py": ""})
    assert repository.differences(edited.model_validate_json(edited.model_dump_json())) == ["later.py"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_is_seen(project, flag):
    clean = Repository.at(project).state()
    hide_an_edit(flag)(project)
    assert Repository.at(project).differences(clean) == ["app.py"]


def test_what_leaves_the_content_alone_is_no_change(project):
    repository = Repository.at(project)
    clean = repository.state()
    write(project, {"app.py": "staged, then put back\n", ".git/info/exclude": "*.tmp\n", "a.tmp": ""})
    git(project, "add", "app.py")
    git(project, "config", "core.autocrlf", "true")
    write(project, {"app.py": "x = 1\r\n", "lib/__pycache__/util.pyc": "", "node_modules/a/index.js": ""})
    assert repository.differences(clean) == []
    git(project, "reset", "-q", "--hard")
    git(project, "sparse-checkout", "set", "--sparse-index", "other")
    assert not (project / "lib/util.py").exists()
    assert repository.differences(clean) == []


def test_docs_are_ignored_and_their_look_alikes_are_not(project):
    repository = Repository.at(project)
    clean, strict = repository.state(), repository.state([])
    docs = ["README.md", "docs/a/guide.rst", "docs/notes.txt", "docs/logo.png", "LICENSE"]
    others = [
        "CMakeLists.txt",
        "NOTICE/a.py",
        "docs/conf.py",
        "docs/requirements.txt",
        "requirements.txt",
        "tests/a.md",
    ]
    write(project, dict.fromkeys(docs + others, "new"))
    assert repository.differences(clean) == others
    assert repository.differences(strict) == sorted(docs + others)


def test_patterns_cover_what_git_says_they_cover(project):
    names = ["a b.log", "Gen/x.py", "lib/x1.py", "数据/y", "keep.log", "z"]
    write(project, dict.fromkeys(names, "1"))
    files = dict.fromkeys(map(os.fsencode, names), b"100644 " + b"a" * 40)
    for patterns in (["*.log", "!keep.log"], ["Gen/"], ["[a-z][0-9].py"], ["数据"], ["?"], ["a\\ b.*"], []):
        options = [f"--exclude={pattern}" for pattern in (*patterns, "nothing")]
        covered = git(project, "ls-files", "-z", "-o", "-i", *options).split(b"\0")[:-1]
        assert (matching(project, files, patterns), bool(covered)) == (set(covered), bool(patterns))


def test_looking_leaves_git_as_it_was(project):
    git(project, "update-index", "--split-index")
    write(project, {"app.py": "x = 2\n", "new.py": "1", ".git/hooks/post-index-change": "#!/bin/sh\ntouch .git/ran\n"})
    (project / ".git/hooks/post-index-change").chmod(0o755)

    def stored():
        return {path: path.read_bytes() for path in (project / ".git").rglob("*") if path.is_file()}

    before = stored()
    assert list(Repository.at(project).state().edits) == ["app.py", "new.py"]
    assert stored() == before


def test_before_the_first_commit_and_outside_git(project, tmp_path):
    write(tmp_path / "new", {"a.py": "1"})
    assert Repository.at(tmp_path / "new") is None
    git(tmp_path / "new", "init", "-q")
    repository = Repository.at(tmp_path / "new")
    first = repository.state()
    commit(repository.root)
    assert (first.commit, repository.differences(first)) == (None, [])


def test_a_linked_work_tree_has_the_same_state_and_its_own_id(project, tmp_path):
    git(project, "worktree", "add", "-q", str(tmp_path / "linked"))
    main, linked = Repository.at(project), Repository.at(tmp_path / "linked")
    assert (main.id == linked.id, main.state().digest == linked.state().digest) == (False, True)


def test_a_submodule_counts_by_its_content(project, tmp_path):
    git(project, "submodule", "add", "-q", str(new_repository(tmp_path / "library", {"a.py": "1"})), "vendor")
    commit(project)
    repository = Repository.at(project)
    clean = repository.state()
    write(project, {"vendor/a.py": "2", "vendor/README.md": ""})
    assert repository.differences(clean) == ["vendor/a.py"]
    edited = repository.state()
    commit(project / "vendor")
    commit(project)
    assert repository.state_of("HEAD").digest == edited.digest


def test_after_any_edits_the_state_is_that_of_their_commit(project):
    chance, repository = random.Random(7), Repository.at(project)
    for _ in range(4):
        for name in chance.choices(["app.py", "lib/util.py", "a/b/c", "a/d", "e"], k=6):
            write(project, {name: chance.choice("12")})
            if chance.random() < 0.3:
                git(project, "add", name)
            if chance.random() < 0.3:
                (project / name).unlink()
        state = repository.state()
        commit(project)
        assert repository.state_of("HEAD").digest == state.digest
