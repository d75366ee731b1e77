import ast
import pickle
import re
from collections import Counter
from pathlib import Path

import pytest
import sympy as sp

import symbound as sb
from symbound import literature
from symbound.literature.citing import OCR_ONLY, OWN_RESULT, PRINT_NOT_SEEN, PRINT_SEEN
from symbound.symbols import M, T, beta, delta, m, rho

CORRECTED = {
    "EEP05": "def5 ex5 thm16-loo thm16-emp thm17-loo thm17-emp "
    "thm16-loo-bagging thm16-emp-bagging thm17-loo-bagging thm17-emp-bagging",
    "PRMR02": "thm2.1 thm2.3 weighted remark2",
}


def declared_ids():
    """The literal first argument of each call that has a conclusion."""
    for path in Path(literature.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(args=[ast.Constant(str(id))], keywords=keywords):
                    if any(each.arg == "conclusion" for each in keywords):
                        yield id


def test_each_id_is_written_out_in_one_declaration_and_each_declaration_is_listed():
    assert Counter(declared_ids()) == Counter(theorem.id for theorem in sb.catalogue)


@pytest.mark.parametrize("theorem", sb.catalogue, ids=lambda theorem: theorem.id)
def test_entry_is_complete(theorem):
    assert isinstance(theorem.statement, sp.Rel)
    assert theorem.statement.rhs == theorem.expr
    assert theorem.title
    assert theorem.id.startswith(theorem.source.key)
    assert theorem.location or theorem.source.key not in CORRECTED
    assert theorem.assumptions or ":def" in theorem.id or theorem.limits_theorems
    assert theorem.id in theorem.explain()
    assert pickle.loads(pickle.dumps(theorem)) == theorem


@pytest.mark.parametrize(
    "id", [f"{key}:{item}" for key in CORRECTED for item in CORRECTED[key].split()]
)
def test_a_corrected_entry_shows_what_was_printed(id):
    theorem = sb.theorem(id)
    assert theorem.errata
    assert all(erratum.printed_expr != theorem.expr for erratum in theorem.errata)
    assert "Printed:" in theorem.explain()


def test_no_other_entry_accuses_its_source():
    corrected = {f"{key}:{item}" for key in CORRECTED for item in CORRECTED[key].split()}
    assert {theorem.id for theorem in sb.catalogue if theorem.errata} == corrected


def test_eq_17_is_as_printed_on_page_64():
    factor = (M + 4 * m * beta(m)) / sp.sqrt(2 * m) + sp.sqrt(2 * T) * rho
    printed = 2 * beta(m) + factor * sp.sqrt(sp.log(2 / delta))
    assert sp.simplify(sb.theorem("EEP05:thm15-emp").expr - printed) == 0


def test_each_entry_says_whether_print_was_seen():
    said = dict.fromkeys(["EEP05", "L05", "HRS16", "WLF16", "BKZ20", "SBW24"], PRINT_SEEN)
    said |= dict.fromkeys(["DW79", "BE02", "BFGT20", "HRS16:strongly-convex"], PRINT_NOT_SEEN)
    said |= {"PRMR02": OCR_ONLY, "symbound": OWN_RESULT}
    for theorem in sb.catalogue:
        assert theorem.consulted == said.get(theorem.id, said[theorem.source.key]), theorem.id


def test_an_entry_that_speaks_of_print_departs_from_it_or_is_a_special_case():
    special = "EEP05:eq3 EEP05:thm14 PRMR02:def2.2 PRMR02:def2.3 SBW24:thm8 SBW24:thm9 SBW24:cor15"
    for theorem in (each for each in sb.catalogue if each.source.key != "symbound"):
        is_unseen = theorem.consulted == PRINT_NOT_SEEN
        if is_unseen or re.search("paper|memo|print|EEP05 concludes", theorem.notes):
            assert theorem.is_as_printed == (theorem.id in special.split()), theorem.id
        assert all(each._change is not None for each in theorem.errata)


def test_a_readers_name_says_whether_the_form_is_the_printed_one():
    names = {
        "EEP05:thm17-emp": "Theorem 17, eq. 26 [after EEP05]",
        "BKZ20:cor8": "Corollary 8 [after BKZ20]",
        "EEP05:thm9": "Theorem 9, eq. 10 [EEP05]",
        "EEP05:def5": "Definition 5, eq. 4 [EEP05]",  # whose erratum is of a remark
        "symbound:blocks": "Block bound [symbound]",
    }
    assert {id: sb.theorem(id).readers_name for id in names} == names


def test_a_theorem_of_the_user_claims_nothing_of_print():
    known = sb.theorem("EEP05:thm9")
    mine = sb.Theorem(
        "EEP05:mine", premises=known.premises, conclusion=known.conclusion, source=known.source
    )
    assert mine.consulted == ""


@pytest.mark.parametrize("item", CORRECTED["PRMR02"].split())
def test_an_erratum_of_the_memo_says_that_it_rests_on_ocr(item):
    theorem = sb.theorem(f"PRMR02:{item}")
    assert all("OCR" in text for each in theorem.errata for text in (str(each), sb.latex(each)))
    assert "OCR" in theorem.explain()
    assert "OCR" in theorem.explain("latex")


def test_ids_are_read_in_any_case_and_misspellings_get_a_suggestion():
    assert sb.theorem("eep05:THM9") is sb.theorem("EEP05:thm9")
    with pytest.raises(sb.InputError, match="EEP05:thm6-emp"):
        sb.theorem("EEP05:thm6emp")
    with pytest.raises(sb.InputError, match="EEP05:thm4"):
        sb.theorem("thm4")
