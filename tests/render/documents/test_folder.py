"""A report loses nothing of the user's, and leaves nothing old that looks new."""

import hashlib
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import symbound as sb
from symbound.render.documents.folder import renew

FOUND = sb.derive("knn(k=1)", sources="EEP05")
FORMULAS = {"report.tex", "formulas.tex", "references.bib"}
OTHERS = {"values.tex", "values.csv", "figure.pdf", "report.pdf", "report.log"}
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def out(tmp_path, monkeypatch):
    """An empty folder, on a machine whose only programs are in bin."""
    for name in ("out", "bin"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path / "out"


def install_pdflatex(out, script):
    if os.name != "posix":
        pytest.skip("the stand-in for pdflatex is a shell script")
    program = out.parent / "bin" / "pdflatex"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    return program


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def names(folder):
    return set(os.listdir(folder))


@pytest.mark.parametrize("name", sorted(FORMULAS | OTHERS))
def test_a_users_file_is_kept_each_time(name, out):
    for text, backup in (("first", f"{name}.bak"), ("second", f"{name}.2.bak")):
        (out / name).write_text(text)
        with pytest.warns(UserWarning, match=backup) as said:
            sb.report(FOUND, out)
        assert [each.filename for each in said] == [__file__]
    sb.report(FOUND, out)
    assert names(out) == FORMULAS | {f"{name}.bak", f"{name}.2.bak"}
    assert [held(out)[name + end] for end in (".bak", ".2.bak")] == [b"first", b"second"]


def test_other_files_are_not_touched(out):
    install_pdflatex(out, "for x in pdf aux bbl log; do echo new > report.$x; done")
    mine = dict.fromkeys(["report.aux", "report.bbl", "paper.tex", "References.BIB"], b"mine")
    for name, content in mine.items():
        (out / name).write_bytes(content)
    if (out / "references.bib").exists():
        pytest.skip("this file system ignores case")
    sb.report(FOUND, out)
    assert names(out) == {*FORMULAS, *mine, "report.pdf"}
    assert mine.items() <= held(out).items()


def test_nothing_of_an_earlier_report_stays(out):
    program = install_pdflatex(out, "echo pdf > report.pdf")
    sb.report(FOUND, out, delta=0.05)
    assert names(out) == FORMULAS | OTHERS - {"report.log"}
    install_pdflatex(out, "exit 1")
    (out / "references.bib").write_text("mine")
    with pytest.raises(sb.SymboundError, match=r"no PDF.*references\.bib\.bak"):
        sb.report(FOUND, out)
    (out / "references.bib.bak").unlink()
    assert names(out) == FORMULAS | {"report.log"}
    program.unlink()
    sb.report(FOUND, out)
    assert names(out) == FORMULAS


@pytest.mark.parametrize("damage", [rb"(?m)^% symbound wrote.*\n", rb"\w{8}\n", rb"(?s).*"])
def test_without_usable_records_what_differs_is_kept(damage, out):
    sb.report(FOUND, out, delta=0.05)
    (out / "report.tex").write_bytes(re.sub(damage, b"", held(out)["report.tex"]))
    before = held(out)
    with pytest.warns(UserWarning, match="Kept"):
        sb.report(FOUND, out)
    assert {name for name in names(out) if not name.endswith(".bak")} == FORMULAS
    assert set(before.values()) <= set(held(out).values())
    assert "references.bib.bak" not in names(out)


def test_only_the_file_that_was_edited_is_kept(out):
    sb.report(FOUND, out, delta=0.05)
    edited = held(out)["report.tex"] + b"% A remark.\n"
    (out / "report.tex").write_bytes(edited)
    with pytest.warns(UserWarning, match="report.tex.bak"):
        sb.report(FOUND, out)
    assert names(out) == FORMULAS | {"report.tex.bak"}
    assert held(out)["report.tex.bak"] == edited


def put(out, files, text):
    return renew(out, dict.fromkeys(["report.tex", *files], text), ["report.tex", *"abcd"])


def test_records_keep_their_format_and_name_no_paths(out):
    def document(*files):
        digest = hashlib.sha256(b"old").hexdigest()
        return "".join(f"% symbound wrote {x} {digest}\n" for x in ("report.tex", *files)) + "old"

    paths = [out / "a", out / "paper.tex", out.parent / "outside"]
    for path in paths:
        path.write_text("old")
    (out / "report.tex").write_text(document("a", "paper.tex", "../outside"))
    assert put(out, "b", "old") == {}
    assert [path.exists() for path in paths] == [False, True, True]
    assert (out / "report.tex").read_text() == document("b")


def test_a_link_is_followed_only_to_update_a_reports_own_file(out):
    put(out, "ab", "1")
    for name in "ab":
        (out / name).rename(out.parent / name)
    (out.parent / "c").write_text("mine")
    for name in "abcd":
        (out / name).symlink_to(out.parent / name)
    (out / "c.bak").symlink_to("nowhere")
    assert [path.name for path in put(out, "acd", "2").values()] == ["b.bak", "c.2.bak", "d.bak"]
    assert [(out.parent / name).read_text() for name in "abc"] == ["2", "1", "mine"]
    assert not (out.parent / "d").exists()
    assert [(out / name).read_text() for name in "acd"] == ["2"] * 3


@pytest.mark.parametrize("failing", range(8))
def test_a_failure_at_any_move_changes_nothing(failing, out, monkeypatch):
    put(out, "abc", "1")
    (out / "b").write_text("mine")
    before, moves, real = held(out), iter(range(99)), Path.replace

    def replace(path, to):
        if next(moves) == failing:
            raise OSError(5, "Input/output error")
        return real(path, to)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(sb.InputError, match="input/output"):
        put(out, "abd", "2")
    assert held(out) == before


def test_a_folder_in_the_way_changes_nothing(out):
    (out / "references.bib").write_text("mine")
    (out / "formulas.tex").mkdir()
    with pytest.raises(sb.InputError, match="is a directory"):
        sb.report(FOUND, out)
    assert sorted(os.listdir(out)) == ["formulas.tex", "references.bib"]
    assert (out / "references.bib").read_text() == "mine"


def test_threads_leave_one_whole_report(out):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: put(out, "abc", str(n)), range(40)))
    assert names(out) == {"report.tex", *"abc"}
    assert len({held(out)[name] for name in "abc"}) == 1


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX and Poppler"
)
def test_tex_reads_and_writes_none_of_the_users_files(tmp_path, monkeypatch):
    def typeset(name):
        sb.report(FOUND, tmp_path / name, delta=0.05)
        return subprocess.check_output(["pdftotext", tmp_path / name / "report.pdf", "-"])

    expected = typeset("clean")
    library = tmp_path / "tex"
    sb.plot("1/m", m="1..9", title="Impostor", path=library / "figure.pdf")
    for name in ("report.tex", "report.aux", "report.pdf", "references.bib"):
        (library / name).write_text(r"\nosuchcommand")
    before = held(library)
    for variable in ("TEXINPUTS", "BIBINPUTS"):
        monkeypatch.setenv(variable, f"{library}//{os.pathsep}")
    for variable in ("TEXMFOUTPUT", "TEXMF_OUTPUT_DIRECTORY"):
        monkeypatch.setenv(variable, str(library))
    assert typeset("out") == expected
    assert held(library) == before
