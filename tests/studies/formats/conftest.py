import pytest

from juryroom import analyze


@pytest.fixture
def read(tmp_path):
    def analyzed(content, **options):
        (tmp_path / "ratings").write_bytes(content if isinstance(content, bytes) else content.encode())
        return analyze(tmp_path / "ratings", **options)

    return analyzed
