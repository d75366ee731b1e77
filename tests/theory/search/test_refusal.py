"""A refusal is a record. The command line and the report read the record, never its words."""

import pickle

import pytest

import symbound as sb
from symbound.cli import run
from symbound.theory.search.refusal import (
    FailedStep,
    MissingPremise,
    SourceNotChosen,
    Unneeded,
)

OF_THE_LOSS = {"notion": "uniform", "of": "loss", "perturbation": "replace"}


def why(found, id):
    return found.refusals[sb.theorem(id)]


def test_a_missing_premise_names_the_nearest_fact_and_what_stands_in_the_way():
    missing = why(sb.derive(sb.knn(k=1)), "EEP05:thm6-emp")
    assert isinstance(missing, MissingPremise)
    assert (missing.premise.notion, missing.nearest.notion) == ("uniform", "hypothesis")
    assert missing.mismatches == {"notion"}
    assert len(missing.obstacles) == 1
    assert not missing.is_off_topic


@pytest.mark.parametrize(
    ("options", "id", "kind"),
    [
        ({"sources": "BE02"}, "EEP05:thm2", SourceNotChosen),
        ({}, "EEP05:def1", Unneeded),
        ({"m": 1}, "EEP05:thm15-loo-simple", FailedStep),
    ],
)
def test_each_kind_of_refusal(options, id, kind):
    found = sb.derive(
        sb.stable("1/m", **OF_THE_LOSS | {"perturbation": "remove"}, seed="mean_absolute"),
        **options,
    )
    assert type(why(found, id)) is kind


def test_rejected_is_the_records_in_words_even_after_pickling():
    found = sb.derive(sb.subbagging(sb.knn(k=3), p=10), "zero_one")
    words = {theorem.id: str(refusal) for theorem, refusal in found.refusals.items()}
    assert dict(pickle.loads(pickle.dumps(found)).rejected) == words


def test_a_brief_refusal_keeps_the_one_tag_that_is_amiss(capsys):
    # A private learner has uniform replace-one stability of the loss, but is not deterministic.
    assert run(["derive", "private", "--loss", "zero_one", "--all"]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert (
        "PRMR02:thm2.1: needs uniform replace-one stability of the loss (deterministic)" in printed
    )


def test_a_full_stop_in_a_condition_is_no_end_of_the_reason():
    needs = sb.Assumption(sb.symbols.m >= 10, text="ten points. More is better")
    mine = sb.Theorem(
        "Ours:ten",
        premises=[sb.Stability("beta", **OF_THE_LOSS)],
        conditions=[needs],
        conclusion=sb.Gap("beta/delta", error="emp"),
    )
    found = sb.derive(sb.stable("1/m", **OF_THE_LOSS), theorems=mine, m=5)
    assert found.rejected[mine.id] == "Ours:ten needs ten points. More is better, but m = 5"
    assert found.refusals[mine].obstacles == ()


def test_one_bad_value_has_one_gist_whichever_theorem_meets_it():
    errors = []
    for id in ("EEP05:thm2", "EEP05:thm4"):
        with pytest.raises(sb.AssumptionError, match=id) as caught:
            sb.theorem(id).subs(delta=2)
        errors.append(pickle.loads(pickle.dumps(caught.value)))
    assert {error.gist for error in errors} == {"delta < 1, but delta = 2"}
