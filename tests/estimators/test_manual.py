from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_manual_shows_every_row_that_the_experiment_wrote():
    table = (ROOT / "derivations/experiments/certificates.md").read_text(encoding="utf-8")
    assert "| tandem | ours | hold-out |" in table
    assert table in (ROOT / "docs/estimators.md").read_text(encoding="utf-8")
