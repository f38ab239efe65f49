"""The checker's two exceptions: invalid input, and an invalid certificate."""


class InputError(ValueError):
    """A claim cannot be read. The message says where, why, and what to do."""


class CertificateError(Exception):
    """A certificate does not establish its claim."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise CertificateError(reason)
