import pytest
from plugin_support import ON, settings


@pytest.fixture
def plugin(spark):
    """The session, with the plugin on."""
    with settings(spark, ON):
        yield spark
