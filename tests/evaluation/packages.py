"""Fetching a published package as a folder to audit. Nothing of it is run."""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile


def fetch(package, folder: Path):
    name, version = package["name"], package["version"]
    with TemporaryDirectory() as scratch:
        if package["registry"] == "pypi":
            options = ["--quiet", "--no-deps", "--only-binary", ":all:", "--dest", scratch]
            subprocess.run([sys.executable, "-m", "pip", "download", *options, f"{name}=={version}"], check=True)
            with ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
                wheel.extractall(folder)
        else:
            command = ["npm", "pack", "--silent", "--ignore-scripts", f"{name}@{version}"]
            subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
                archive.extractall(scratch, filter="data")
            shutil.copytree(Path(scratch, "package"), folder)
    # A checkout of its own, so that the audit does not take a repository around it for its root.
    subprocess.run(["git", "init", "--quiet", str(folder)], check=True)
