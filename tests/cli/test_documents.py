import pytest

from symbound.render.explanation import UNREVIEWED


def test_report_says_which_file_it_kept(shell, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "references.bib").write_text("mine")
    line = 'report "knn(k=1)" --sources EEP05 -o .'
    assert "Kept references.bib as references.bib.bak, since it may be yours" in shell.text(line)
    assert "Kept" not in shell.text(line)
    assert (tmp_path / "references.bib.bak").read_text() == "mine"


@pytest.mark.parametrize(
    ("line", "times"),
    [
        ('derive "knn(k=1)" --explain', 1),
        ("show symbound:cantelli", 1),
        ("table symbound:refit symbound:cantelli", 1),
        ('table "knn(k=1)" --format csv', 0),
        ("table EEP05:thm2", 0),
    ],
)
def test_what_is_unreviewed_is_said_once(line, times, shell):
    assert shell.prose(line).count(UNREVIEWED) == times


def test_report_says_which_of_its_old_files_it_removed(shell, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "Removed" not in shell.text('report "knn(k=1)" delta=0.05 -o .')
    assert "Removed figure.pdf" in shell.text('report "knn(k=1)" -o .')
    assert "Not checked against print: DW79:knn." in (tmp_path / "report.tex").read_text()
