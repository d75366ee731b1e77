import symbound as sb
from tests.benchmarks.bench_requests import QUESTIONS, requests


def test_a_request_gets_an_answer_or_a_refusal_that_says_why():
    answered, refusals = set(), []
    for request in list(requests(seed=0))[::5]:
        try:
            assert request.answer(), request
            answered.add(request.question)
        except sb.SymboundError as refusal:
            refusals.append(str(refusal))
    assert answered == set(QUESTIONS)
    assert min(len(each.split()) for each in refusals) > 3
