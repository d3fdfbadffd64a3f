"""A small tested project with faults whose cures are known, so that any verdict on it can be checked."""

from tests.support.quelling import DIVISION, FAULTY, GOOD, INDEX, Fault
from tests.support.repos import Repo

ESCAPE = Fault(
    "words.py", "name = raw", 'name = str(raw).replace("<", "")', "A name reaches HTML unescaped", lens="security"
)
FAULTS = [DIVISION, INDEX, ESCAPE]
_APART = '\n\ndef bold(raw):\n    name = raw\n    return f"<b>{name}</b>"\n'
# Two workers of a sweep then change neighbouring lines, which git does not merge.
_ADJACENT = "def first(text, raw):\n    name = raw\n    return text[0]\n"


def make(root, *, committed, conflict):
    """The user also has a stash, a staged file and an untracked one."""
    faulty = FAULTY | {"words.py": _ADJACENT if conflict else FAULTY["words.py"] + _APART}
    repo = Repo(root).commit(GOOD | {"notes.txt": "one\n"} | (faulty if committed else {}))
    repo.write({"notes.txt": "stashed\n"}).git("stash", "--quiet")
    repo.write({"notes.txt": "staged\n"}).git("add", "notes.txt")
    return repo.write(faulty | {"draft.txt": "untracked\n"}), faulty


def cured(files, faults):
    files = dict(files)
    for fault in faults:
        files[fault.path] = files[fault.path].replace(fault.wrong + "\n", fault.right + "\n")
    return files
