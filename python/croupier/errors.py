"""The exceptions and warnings that carry the engine's messages."""


class CroupierError(Exception):
    """The base of the engine's exceptions. Each is also the built-in exception that suits it."""


class InvalidError(CroupierError, ValueError):
    """An option, a query or the data is wrong."""


class StorageError(CroupierError, OSError):
    """A file could not be read or written."""


class PathNotFoundError(StorageError, FileNotFoundError):
    """An input is not there."""


class PathExistsError(StorageError, FileExistsError):
    """The output is already there, and the mode does not allow that."""


class OutOfMemoryError(CroupierError, MemoryError):
    """The system has no more memory to give."""


class CroupierWarning(UserWarning):
    """A notice, such as that a setting or a hint is ignored."""


AnalysisException = CroupierError
"""PySpark's name, for scripts that catch it."""
