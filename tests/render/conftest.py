import re
import shutil
import subprocess

import pytest

import symbound as sb

PREAMBLE = r"""\documentclass{article}\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}\usepackage{amsmath,amssymb,booktabs}"""


@pytest.fixture(scope="session")
def bagged():
    base = "stable(c/m^0.75, notion=uniform, of=prediction, perturbation=remove)"
    return sb.derive(f"bagging({base}, T=m)")


@pytest.fixture
def constants():
    return {"c": 1, "B": 1, "M": 1, "W": 1, "delta": 0.05}


@pytest.fixture
def awkward_labels():
    return [
        "A & B_1, 95%", r"$\le$ {x", "_hidden", "[a] *b* `m` <i>|#~^", "中 é δ", "W" * 70,
        "=1+1", "two\nlines", r"\input{missing}",
    ]  # fmt: skip


@pytest.fixture
def run_tex(tmp_path):
    """Run a TeX program in the test's folder, and insist on a clean run."""

    def run(program, *arguments):
        if shutil.which(program) is None:
            pytest.skip(f"{program} or a package is missing (Debian: texlive-latex-recommended)")
        options = ["-no-shell-escape", "-interaction=nonstopmode"] * (program == "pdflatex")
        done = subprocess.run(
            [program, *options, *arguments], cwd=tmp_path, capture_output=True, timeout=120
        )
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log
        assert not re.findall(r"^.*(?:Overfull|Float too large).*", log, re.MULTILINE)
        return log

    return run


@pytest.fixture
def typeset(tmp_path, run_tex):
    """Compile fragments in a standard article, with only the packages that the manual names."""

    def compile_all(*fragments, preamble=""):
        body = "\n\n".join(fragments)
        source = f"{PREAMBLE}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
        (tmp_path / "paper.tex").write_text(source, encoding="ascii")
        return run_tex("pdflatex", "paper.tex")

    return compile_all
