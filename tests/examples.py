"""Run the Python examples of a page or a docstring."""

import doctest
import linecache

FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def assert_examples_hold(source, name, names, path=None):
    examples = doctest.DocTestParser().get_doctest(source, names, name, path, 0)
    # doctest loops over this cache, from which SymPy deletes when a lambdified function is freed.
    linecache.clearcache()
    report = []
    results = doctest.DocTestRunner(optionflags=FLAGS).run(examples, out=report.append)
    assert results.attempted
    assert not results.failed, "".join(report)
