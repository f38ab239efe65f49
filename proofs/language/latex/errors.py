"""Why a formula has no claim text."""

from proofs.checker.errors import InputError


class UnsupportedError(InputError):
    """The formula is outside the claim language. In a paper, its link is listed as not checked."""


class NoRelationError(UnsupportedError):
    """The formula is a term, and claims nothing."""


class MissingEventuallyError(UnsupportedError):
    """The formula has O-notation, but no variable is declared to grow."""


class UndeclaredError(UnsupportedError):
    def __init__(self, name: str, is_call: bool = False, is_sequence: bool = False):
        advice = "Add it to `sequence`" if is_sequence else "Add it to `int` or `real`"
        if is_call:
            advice = f"`{name}(...)` may be a call or a product: define it, or declare it"
        super().__init__(f"`{name}` is not declared. {advice}.")
        self.name, self.is_call, self.is_sequence = name, is_call, is_sequence


class AmbiguityError(InputError):
    """The formula has two reasonable readings."""

    def __init__(self, first: str, second: str, advice: str = "Add brackets"):
        super().__init__(f"this is ambiguous: it may mean {first} or {second}. {advice}.")
