from concurrent.futures import ThreadPoolExecutor

import pytest

from nuke_tui.domain.text import MASK
from nuke_tui.repo.secrets import Masker

# In pieces, so that this file holds no secret for a scanner to find.
TOKEN = "ghp" + "_" + "x7Kq2Lm9Pz4Rt6Vw8Yb1Nc3Df5Gh0Js2Aa4E"
VALUE = "q8Zr2" + "Lk9Xw4Tn7Vb1Mc6"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0" + "BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
BEGIN, END = (f"-----{word} PRIVATE " + "KEY-----" for word in ("BEGIN", "END"))

SECRETS = {
    "token.py": (f"auth = '{TOKEN}'", TOKEN),
    "typed.py": (f"API_KEY: str = '{VALUE}a'", f"{VALUE}a"),
    "short.go": ('password := "' + 'Tr0ub4dor&3"', "Tr0ub4dor&3"),
    "list.php": (f"'secret' => '{VALUE}b',", f"{VALUE}b"),
    "compose.yml": (f"  DB_PASSWORD: {VALUE}c", f"{VALUE}c"),
    "address.py": (f"URL = 'postgres://app:{VALUE}d@db/app'", f"{VALUE}d"),
    "key.py": (f'KEY = """{BEGIN}\n{KEY_LINE}\n{KEY_LINE[::-1]}\n{END}"""', KEY_LINE),
    "key.json": (f'{{"k": "{BEGIN}\\n{KEY_LINE[3:]}\\n{END}"}}', KEY_LINE[3:]),
    "waived.py": (f"auth = '{TOKEN[:-1]}F'  # kingfisher:ignore", f"{TOKEN[:-1]}F"),
}
ORDINARY = f"""
TOKEN = "OAUTH2_ACCESS_TOKEN"
token = "X-Oauth2-Access-Token"
password = request.form["password1"]
password = hash_password_v2_sha256
token = "punctuation.definition"
checksum = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
url = f"postgres://{{user}}:{{password1}}@db/app"
FIRST = "{BEGIN}"
LAST_LINE_OF_A_KEY_IN_THE_PEM_FORMAT = "{END}"
"""


@pytest.fixture(scope="module")
def masked():
    texts = {path: f"first\n{text}\nlast\n" for path, (text, _) in SECRETS.items()}
    reset = "token = 'reset_password_step2'\ndef reset_password_step2(): ...\n"
    return Masker().mask_files(texts | {"plain.py": ORDINARY, "reset.py": reset, "bare.md": f"Use {VALUE}a\n"})


@pytest.mark.parametrize("path", SECRETS)
def test_a_secret_is_masked_and_reported_and_no_line_moves(masked, path):
    (texts, leaks), (text, secret) = masked, SECRETS[path]
    assert secret not in texts[path] and MASK in texts[path]
    assert texts[path].split("\n").index("last") == text.count("\n") + 2
    assert min(leak.line for leak in leaks if leak.path == path) == 2


def test_ordinary_code_is_left_as_it_is(masked):
    assert masked[0]["plain.py"] == ORDINARY
    assert "def reset_password_step2()" in masked[0]["reset.py"]


def test_a_secret_found_in_one_file_is_masked_in_every_other(masked):
    assert masked[0]["bare.md"] == f"Use {MASK}\n"


def test_no_secret_reaches_a_request_the_store_or_a_report(repo, use_tools, endpoint):
    removed, elsewhere, guide = (f"{VALUE}{letter}" for letter in "xyz")
    files = {"app.py": f"secret = '{removed}'\n", "other.py": f"secret = '{elsewhere}'\n"}
    skill = f"---\ndescription: Review Python with token = '{guide}'\n---\n"
    repo.commit(files | {"AGENTS.md": f"token = '{guide}'\n", ".claude/skills/py/SKILL.md": skill})
    repo.write({"app.py": f"auth = '{TOKEN}'\n"})
    calls = [("grep", {"pattern": "secret"}), ("read", {"path": "other.py"}), ("grep", {"pattern": elsewhere[:9]})]
    search, read, guess = use_tools(repo, calls, "changed")

    assert (search, guess) == (f"other.py:1: secret = '{MASK}'", "No match.")
    assert MASK in read
    assert f"-|secret = '{MASK}'" in "".join(request.text for request in endpoint.of("auditor"))
    assert "A secret is written in the source" in repo.report("findings.md")
    stored = [path.read_bytes().decode("latin-1") for path in (repo.root / ".nuke").rglob("*") if path.is_file()]
    for text in stored + [str(request.body) for request in endpoint.requests]:
        assert not [secret for secret in (TOKEN, removed, elsewhere, guide) if secret in text]


def test_texts_that_share_a_scan_each_get_their_own_hits():
    texts = ["\n" * number + f"auth = '{TOKEN}'\n" for number in range(1, 7)]
    with ThreadPoolExecutor(len(texts)) as pool:
        results = list(pool.map(lambda text: Masker().mask_files({"shared.py": text}), texts))
    assert [[leak.line for leak in leaks] for _, leaks in results] == [[2], [3], [4], [5], [6], [7]]
    assert all(TOKEN not in masked["shared.py"] for masked, _ in results)
