"""Run every script, then typeset what they wrote: derivations.pdf, the note and the slides."""

import os
import runpy
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
DOCUMENTS = [HERE / "derivations.tex", HERE / "paper/note.tex", HERE / "paper/slides.tex"]


def run_scripts():
    sys.dont_write_bytecode = True  # importing page.py would leave a cache here
    for script in [*sorted(HERE.glob("[0-9]*.py")), HERE / "paper/generate.py"]:
        runpy.run_path(str(script), run_name="__main__")
    with TemporaryDirectory() as scratch, chdir(scratch):
        demo = runpy.run_path(str(HERE / "demo.py"))
    path = HERE.parent / "figures/demo.png"  # for the README
    demo["sb"].plot(demo["rivals"], m=(10, 10**6), style="icml", path=path)


def run(*command, cwd, **variables):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | {"SOURCE_DATE_EPOCH": "0", **variables},
        capture_output=True, text=True, errors="replace", check=False,
    )  # fmt: skip
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


def compiled(document, scratch):
    """Make the document's PDF in the scratch folder, and return the log of the last pass."""
    options = ["-interaction=nonstopmode", "-halt-on-error", f"-output-directory={scratch}"]
    latex = ["pdflatex", *options, document.name]
    run(*latex, cwd=document.parent)
    if r"\bibliography{" in document.read_text(encoding="utf-8"):
        run("bibtex", document.stem, cwd=scratch, BIBINPUTS=str(document.parent))
    run(*latex, cwd=document.parent)  # the contents and the references may move the pages
    return run(*latex, cwd=document.parent)


def typeset():
    if shutil.which("pdflatex") is None:
        print(
            "pdflatex was not found, so no PDF was rebuilt. The LaTeX and the figures do not need "
            "it. On Debian, install texlive-latex-recommended and texlive-fonts-recommended."
        )
        return
    for document in DOCUMENTS:
        pdf = document.with_suffix(".pdf")
        with TemporaryDirectory() as scratch:
            log = compiled(document, scratch)
            shutil.copyfile(Path(scratch, pdf.name), pdf)
        for line in log.splitlines():
            if line.startswith(("Overfull", "LaTeX Warning")):
                print(line)
        print(f"wrote {pdf.relative_to(HERE.parent)}")


if __name__ == "__main__":
    run_scripts()
    typeset()
