"""The threshold and the constants of a claim with `eventually`, for the terminal and the page."""

from collections.abc import Iterator

from checks.support.serialization import Json
from checks.support.terminal import format_assignments


def describe_asymptotics(variable: str | None, result: Json) -> Iterator[str]:
    """`result` has the keys of a claim's JSON."""
    if "threshold" in result:
        least = ", which is the least" if result["is_least_threshold"] else ""
        yield f"threshold: {variable} >= {result['threshold']}{least}"
        if result["constants"]:
            yield f"constants: {format_assignments(result['constants'])}"
        yield from (f"given: {bound}" for bound in result["given_bounds"])
        yield from (f"shown: {bound}" for bound in result["shown_bounds"])
    elif "subsequence" in result:
        is_identity = result["subsequence"] == variable
        values = "" if is_identity else f" of the form {result['subsequence']}"
        yield f"fails at all sufficiently large integers {variable}{values}"
        yield from (f"with {function}" for function in result["functions"])
