import re
import shutil
import subprocess

import pytest

import symbound as sb

PREAMBLE = r"""\documentclass{article}\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}\usepackage{amsmath,amssymb,booktabs}"""

_TIMES = r"\usepackage{times}"
# For each style, a document of that layout. TeX Live lacks ICML's, NeurIPS's and JMLR's own files.
LAYOUTS = {
    "article": r"\documentclass{article}\usepackage{lmodern}",
    "icml": r"\documentclass[twocolumn]{article}\usepackage[textwidth=6.75in,textheight=9in,"
    rf"columnsep=0.25in]{{geometry}}{_TIMES}",
    "neurips": rf"\documentclass{{article}}\usepackage[width=5.5in,height=9in]{{geometry}}{_TIMES}",
    "jmlr": r"\documentclass[11pt]{article}\usepackage[width=6in,height=8.5in]{geometry}"
    r"\usepackage{lmodern}",
    "ieee": r"\documentclass[conference]{IEEEtran}",
    # To level the last page's columns, acmart may overfill one.
    "acm": r"\documentclass[sigconf,nonacm,balance=false]{acmart}\usepackage{lmodern}",
    "beamer": r"\documentclass{beamer}\usepackage{lmodern}",
}


@pytest.fixture(params=LAYOUTS)
def style(request):
    return request.param


@pytest.fixture
def typeset_in(tmp_path):
    """Compile fragments in a style's layout, and insist that no box is overfull by 2 points."""

    def compile_all(style, *fragments, frame="[allowframebreaks]"):
        if shutil.which("pdflatex") is None:
            pytest.skip("pdflatex is missing (Debian: texlive-publishers)")
        if style == "beamer":
            fragments = [
                f"\\begin{{frame}}{frame}{{Title}}\n{x}\n\\end{{frame}}" for x in fragments
            ]
        title = r"\title{Title}\maketitle" * (style == "acm")  # which starts its two columns
        packages = r"\usepackage[T1]{fontenc}\usepackage{amsmath,booktabs,graphicx}"
        packages += r"\let\Bbbk\relax\usepackage{amssymb}"  # acmart's fonts may have that sign
        lines = [LAYOUTS[style], packages, r"\begin{document}", title, *fragments]
        source = "\n\n".join([*lines, "\\end{document}\n"])
        (tmp_path / "paper.tex").write_text(source, encoding="ascii")
        command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300)
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log
        overfull = re.findall(r"^(Overfull .*?\(([\d.]+)pt too .*)", log, re.MULTILINE)
        assert not [line for line, points in overfull if float(points) >= 2]
        assert "Float too large" not in log
        return log

    return compile_all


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
