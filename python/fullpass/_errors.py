"""The exceptions that fullpass raises, and how the command line words any exception."""

from __future__ import annotations

import os
import sys
import warnings

_PACKAGE = os.path.dirname(__file__) + os.sep


class Error(Exception):
    """The base of every error that fullpass raises.

    Attributes:
        file: The file at fault, if one is.
        record: The record at fault, counted from 1.
        column: The column at fault.
    """

    file: str | None = None
    record: int | None = None
    column: str | None = None


class UsageError(Error, ValueError):
    """An argument or option makes no sense."""


class TraceError(Error, ValueError):
    """The preprocessing function asks for something that cannot be built."""


class SchemaError(Error, ValueError):
    """A schema cannot be read, or does not describe the data."""


class DataError(Error, ValueError):
    """A file is damaged, or a value fits neither its column nor the operator that it reaches."""


class FileError(Error, OSError):
    """A file is missing, or cannot be read or written."""


class ExportError(Error, ValueError):
    """A transform cannot be expressed exactly in the format that was asked for."""


class UnknownColumnError(TraceError, KeyError):
    """A name that `inputs` does not have. It is a `KeyError`, as a dict's would be."""

    __str__ = Exception.__str__  # KeyError would show the message in quotes


class DataWarning(UserWarning):
    """The job went on, but something in the data deserves a look."""


def is_users(filename: str) -> bool:
    """Whether code in this file is the user's rather than ours or the import system's."""
    return not filename.startswith((_PACKAGE, "<frozen "))


def warn(message: str) -> None:
    """Issues a `DataWarning` against the nearest line of the user's code."""
    frame, level = sys._getframe(), 1
    while frame.f_back and not is_users(frame.f_code.co_filename):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataWarning, stacklevel=level)


def describe(error: BaseException) -> str:
    """The message of an exception, followed by the user's lines that led to it."""
    import traceback

    if isinstance(error, Error):
        message = str(error)
    else:
        message = "".join(traceback.format_exception_only(error)).strip()
    frames = [f for f in traceback.extract_tb(error.__traceback__) if is_users(f.filename)]
    places = (f"\n  at {f.filename}:{f.lineno}\n      {f.line}" for f in reversed(frames[-5:]))
    return message + "".join(places)
