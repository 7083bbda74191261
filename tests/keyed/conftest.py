import pytest

import croupier as package


@pytest.fixture(scope="module")
def sc():
    session = package.Session(threads=2)
    yield session.sparkContext
    session.stop()


@pytest.fixture(scope="module")
def cramped():
    """Its workers may hold about 1 MiB of rows, so nearly everything spills."""
    session = package.Session(threads=1, conf={"spark.croupier.engineMemory": "4m"})
    yield session.sparkContext
    session.stop()
