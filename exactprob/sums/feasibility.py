"""Whether a window holds a type of positive probability."""

from exactprob.model import Problem


def holds_a_type(problem: Problem) -> bool | None:
    """A proved answer where one is quick, and otherwise None."""
    if len(problem.weights) == 2 and problem.step >= 0:
        return True
    return None
