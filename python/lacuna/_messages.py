"""How the library's messages and progress reach someone who works in Python."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ._core import InputError

#: The stack level of whoever called a function that `errors_in_python_terms` decorates.
CALLER = 3

# The library words its advice for the command line.
_KEYWORDS = [
    (r"--fallback ([\w-]*\w)", r'fallback="\1"'),
    (r"--missing (-?\d+)", r"numpy.ma.masked_equal(x, \1)"),
    (r"--at FILE", "`at`"),
    (r"--set (\w+=)", r"\1"),
    (r"--set\b", "`parameters`"),
    (r"--problem\b", "`problems`"),
    (r"--time-limit\b", "`time_limit`"),
    (r"--(algorithm|data|jobs|out|threads|trials)\b", r"`\1`"),
]


def in_python_terms(message: str) -> str:
    for option, keyword in _KEYWORDS:
        message = re.sub(rf"(?<![^\s(]){option}", keyword, message)
    return message


@contextmanager
def errors_in_python_terms() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (in_python_terms(str(error)),)
        raise


def is_interactive() -> bool:
    """Whether this is a notebook or a prompt, where a long silence looks like a hang."""
    return hasattr(sys, "ps1")
