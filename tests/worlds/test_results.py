from symbound.literature.citing import OCR_ONLY
from symbound.worlds.results import CheckReport, ErratumResult


def report(counterexample, ocr_only):
    erratum = ErratumResult("key", "PAPER:thm1", "fails", "holds", counterexample, ocr_only)
    return CheckReport((), (erratum,))


def test_the_warning_about_ocr_follows_the_record_and_not_its_words():
    assert f"PAPER:thm1: {OCR_ONLY}" in str(report("a world", ocr_only=True))
    assert OCR_ONLY not in str(report(OCR_ONLY, ocr_only=False))


def test_an_erratum_has_five_keys_as_plain_data():
    (erratum,) = report("a world", ocr_only=True).to_dict()["errata"]
    assert list(erratum) == ["key", "id", "printed", "entry", "counterexample"]
