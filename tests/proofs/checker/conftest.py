import pytest

from proofs.checker.lexer import tokenize
from proofs.checker.polynomial import clear_caches


@pytest.fixture(autouse=True)
def clear_all_caches():
    clear_caches()
    tokenize.cache_clear()
