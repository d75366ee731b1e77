import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

PACKAGES = [f"{x}.sty" for x in ("amsmath", "amssymb", "booktabs", "float", "geometry", "graphicx")]


def pytest_configure(config):
    """Hide a pdflatex that lacks a package, so that every test takes it for not installed."""
    if not (shutil.which("pdflatex") and shutil.which("kpsewhich")):
        return
    if subprocess.run(["kpsewhich", *PACKAGES], capture_output=True).returncode == 0:
        return
    scratch = TemporaryDirectory()
    config.add_cleanup(scratch.cleanup)
    folders = os.get_exec_path()
    for index, folder in enumerate(folders):
        if shutil.which("pdflatex", path=folder):
            copy = Path(scratch.name, str(index))
            copy.mkdir()
            for program in Path(folder).iterdir():
                if program.stem != "pdflatex":
                    (copy / program.name).symlink_to(program)
            folders[index] = str(copy)
    os.environ["PATH"] = os.pathsep.join(folders)
