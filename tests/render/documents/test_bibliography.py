import re

import pytest

import symbound as sb
from symbound.theory.source import bibtex, references

AWKWARD = sb.Source(
    "Mine_1", ("Ñandú, Élise", "Research and Development"), "50% of {A & B_1", 2020, "} #1 @ $"
)


def test_an_entry():
    source = sb.theorem("EEP05:thm9").source
    entry = bibtex([source, source])
    assert entry.count("@article{EEP05,") == 1
    assert "pages = {55--79}" in entry
    assert "title = {{Stability of Randomized Learning Algorithms}}" in entry


@pytest.mark.parametrize(
    ("id", "fields", "reference"),
    [
        ("SBW24:thm8", "volume = {25},number = {131},pages = {1--35}", "25(131):1--35, 2024"),
        ("WLF16:privacy", "volume = {17},number = {183},pages = {1--40}", "17(183):1--40, 2016"),
        ("HRS16:convex", "volume = {48},pages = {1225--1234}", "Research 48:1225--1234, PMLR"),
        ("BKZ20:cor8", "pages = {610--626},publisher = {PMLR}", "Research 125:610--626, PMLR"),
        ("PRMR02:thm2.1", "type = {AI Memo},number = {2002-003}", "AI Memo 2002-003, 2002"),
    ],
)
def test_where_a_paper_was_published(id, fields, reference):
    source = sb.theorem(id).source
    assert fields in source.bibtex().replace("\n  ", "")
    assert reference in references([source])


def test_every_published_paper_has_a_volume_and_pages():
    for source in {theorem.source for theorem in sb.catalogue}:
        if source.kind in ("article", "inproceedings"):
            assert "volume = " in source.bibtex()
            assert "pages = " in source.bibtex()


@pytest.mark.parametrize("name", ["authors", "title", "year", "venue", "volume", "pages", "kind"])
def test_a_field_may_be_none_but_not_a_nested_list(name):
    source = sb.Source("Mine", **{name: None})
    assert (str(source), source.bibtex()) == ("Mine", sb.Source("Mine").bibtex())
    assert references([source]) == references([sb.Source("Mine")])
    with pytest.raises(sb.InputError, match=name):
        sb.Source("Mine", **{name: [["text"]]})


def test_a_field_may_be_a_number():
    source = sb.Source("Mine", title=1984, year="2020", volume=3, pages=7)
    assert "1984. 3:7, 2020." in references([source])


@pytest.mark.parametrize("key", [None, " ", 3])
def test_a_key_is_text(key):
    with pytest.raises(sb.InputError, match="key"):
        sb.Source(key)
    with pytest.raises(sb.InputError, match="key"):
        sb.Erratum(key, "This.", "That.")


def test_an_erratum_takes_text_or_none():
    assert sb.latex(sb.Erratum("key", "This.", None, None)).strip() == r"\emph{Printed:} This."
    with pytest.raises(sb.InputError, match="correction"):
        sb.Erratum("key", "This.", ["That."])


def test_bibtex_reads_every_source(tmp_path, typeset, run_tex):
    sources = {*(theorem.source for theorem in sb.catalogue), AWKWARD, sb.Source("Bare")}
    (tmp_path / "all.bib").write_text(bibtex(sources), encoding="ascii")
    body = r"\raggedright Text.\nocite{*}\bibliographystyle{abbrv}\bibliography{all}"
    typeset(body)
    assert "Warning" not in run_tex("bibtex", "paper")
    items = (tmp_path / "paper.bbl").read_text()
    assert items.count(r"\bibitem") == len(sources)
    assert "{Research and Development}" in items
    typeset(body, references(sources))


def test_the_package_is_cited_by_version_and_year():
    (source,) = {x.source for x in sb.catalogue if x.source.key == "symbound"}
    assert f"{{Version {sb.__version__}}}" in source.bibtex()
    assert "year = {2026}" in source.bibtex()


def test_each_key_comes_once_whatever_the_subject():
    base = sb.tikhonov(lam=0.1, objective="mean")
    found = sb.derive(base)
    rivals = sb.compare(
        {"a": base, "b": sb.bagging(base)}, error="emp", sources=["EEP05", "PRMR02"]
    )
    for subject in (found, [*found, *found], {"a": found, "b": sb.theorem("EEP05:thm2")}, rivals):
        keys = re.findall(r"^@\w+\{(.*),", sb.bibtex(subject), re.MULTILINE)
        assert len(keys) == len(set(keys))
        assert {"EEP05", "PRMR02"} <= set(keys)
    assert sb.bibtex("c/m") == ""


def test_two_sources_cannot_share_a_key():
    def mine(source):
        gap = sb.Gap("1/m", error="emp")
        return sb.Theorem("EEP05:mine", premises=[], conclusion=gap, source=source)

    theirs = sb.theorem("EEP05:thm2")
    for key in ("EEP05", "eep05"):
        with pytest.raises(sb.InputError, match="two different sources have the key"):
            sb.bibtex([theirs, mine(sb.Source(key, title="Another paper"))])
    assert sb.bibtex([mine(None), theirs, mine(None)]) == theirs.bibtex()
