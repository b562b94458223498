import pytest

from tests.support.judges import Endpoint


@pytest.fixture
def endpoint(settings):
    settings.ALLOW_PRIVATE_CALLS = True
    with Endpoint() as server:
        yield server
