"""Each entry point's docstring names its parameters, and its examples print what they show."""

import inspect
import re

import pytest
from numpydoc.docscrape import NumpyDocString

import symbound as sb
from docs.reference import MEMBERS
from symbound.algorithms.constructors import ALGORITHMS, LOSSES
from tests.examples import assert_examples_hold

ENTRY_POINTS = ["derive", "theorem", "table", "plot", "report", "occupancy", "bagging_sum"]
FUNCTIONS = [getattr(sb, name) for name in [*ENTRY_POINTS, *ALGORITHMS, *LOSSES]]
OF_FORMULA = [getattr(sb.Formula, name, None) for name in MEMBERS["Formula"].split()]
STARS = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}

pytestmark = pytest.mark.parametrize(
    "function",
    [*FUNCTIONS, *filter(inspect.isfunction, OF_FORMULA)],
    ids=lambda function: function.__qualname__,
)


def sections(function):
    return NumpyDocString(inspect.getdoc(function))


def parameters(function):
    return [p for p in inspect.signature(function).parameters.values() if p.name != "self"]


def test_the_examples_print_what_they_show(function, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = "\n".join(sections(function)["Examples"])
    assert_examples_hold(source, function.__name__, {"sb": sb})


def test_the_parameters_are_those_of_the_signature(function):
    expected = [STARS.get(each.kind, "") + each.name for each in parameters(function)]
    assert [each.name for each in sections(function)["Parameters"]] == expected


def test_the_defaults_are_those_of_the_signature(function):
    for real, said in zip(parameters(function), sections(function)["Parameters"], strict=True):
        if real.default is inspect.Parameter.empty:
            assert not re.search("optional|default", said.type)
        elif real.default in (None, ()):
            assert said.type.endswith(", optional")
        else:
            assert said.type.replace('"', "'").endswith(f", default {real.default!r}")


def test_every_parameter_and_the_result_are_described(function):
    doc = sections(function)
    assert doc["Returns"]
    assert all(each.type and each.desc for each in [*doc["Parameters"], *doc["Returns"]])


def test_the_theorems_that_it_cites_are_in_the_catalogue(function):
    cited = re.findall(r"\w+:[\w.-]*\w", " ".join(sections(function)["References"]))
    assert set(cited) <= {theorem.id for theorem in sb.catalogue}
