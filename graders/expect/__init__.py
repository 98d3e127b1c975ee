"""Checks for the hidden tests of your own nbgrader notebook.

    ### BEGIN HIDDEN TESTS
    from graders import expect
    expect.counts(y_test, predicted, positive="spam")
    expect.metric("macro_f1", "f1", y_test, predicted, average="macro")
    expect.value("best_depth")
    expect.figure()
    ### END HIDDEN TESTS

`workbook release` runs these once, after your solution, and freezes what they ask and expect into the key.
They never run beside a student's code, so every argument is your solution's value. The calls in a cell share
its points equally. In Jupyter, each call tries itself on your solution, and raises if that would lose marks.
"""

from graders.expect.calls import counts, figure, function, metric, value

__all__ = ["counts", "figure", "function", "metric", "value"]
