"""Which code is the user's, and how its exceptions are reported."""

import dis
import site
import sysconfig
import traceback
from functools import cache
from pathlib import Path
from types import CodeType, TracebackType
from typing import Any

from extsearch.domain.shape import Outgrown
from extsearch.errors import InputError

_EXTSEARCH = Path(__file__).parents[2]
_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(_EXTSEARCH),
)


@cache
def is_library_file(file: str) -> bool:
    is_compiled_in = file.startswith("<frozen") or file.endswith(".pyx")
    return is_compiled_in or any(map(Path(file).is_relative_to, _LIBRARIES))


def file_of(code: CodeType, namespace: dict[str, Any]) -> str:
    """Code that was pickled for a cluster has lost its file's name, but its globals have not."""
    is_pickled = code.co_filename == "<dynamic-code>"
    return namespace.get("__file__", code.co_filename) if is_pickled else code.co_filename


def is_generated(code: CodeType) -> bool:
    """Whether `dataclass` wrote this method."""
    return code.co_qualname.startswith("__create_fn__.")


def optional(definition: Any, name: str) -> Any:
    """A definition's attribute, or None. Unlike `hasattr`, this hides no error in a property."""
    with users_code():
        try:
            return getattr(definition, name)
        except AttributeError as error:
            has_run_code = len(_calls(error.__traceback__)) > 1
            if has_run_code and (error.name != name or hasattr(type(definition), name)):
                raise
            return None


class users_code:
    """Around a call of the user's code: an exception in it becomes a message with its line."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is None:
            return
        shown = error
        cause = error.__cause__
        if type(error) is RuntimeError and isinstance(cause, StopIteration) and cause.__traceback__:
            shown = cause  # it left a generator, and only it knows from which line
        calls = _calls(shown.__traceback__)
        if _is_for_our_caller(error, calls):
            return
        text = str(traceback.TracebackException.from_exception(shown, lookup_lines=False))
        what = f"{type(shown).__name__}: {text}" if text else type(shown).__name__
        raise InputError(f"{_users_line(shown, calls)}: {what}") from error


def _calls(call: TracebackType | None) -> list[TracebackType]:
    calls = []
    while call:
        calls.append(call)
        call = call.tb_next
    return calls


def _file(call: TracebackType) -> str:
    return file_of(call.tb_frame.f_code, call.tb_frame.f_globals)


def _is_ours(call: TracebackType) -> bool:
    file = Path(_file(call))
    return file.is_relative_to(_EXTSEARCH) and file.parent.name != "shipped"


def _is_for_our_caller(error: BaseException, calls: list[TracebackType]) -> bool:
    """Our own signals and messages pass as they are, and so does Ctrl-C."""
    last = calls[-1]
    if isinstance(error, InputError | MemoryError):
        is_users = not all(is_library_file(_file(call)) for call in calls[1:])
        return not is_users and (_is_ours(last) or isinstance(error, MemoryError))
    if isinstance(error, Exception):
        return isinstance(error, Outgrown)
    if len(calls) > 1 and _is_ours(last):  # a signal handler
        return True
    is_raised = dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    return isinstance(error, KeyboardInterrupt) and not is_raised


def _users_line(error: BaseException, calls: list[TracebackType]) -> str:
    """The innermost line of the user's. A puzzle may itself be installed among the libraries."""
    written = [
        call for call in calls if not _is_ours(call) and not is_generated(call.tb_frame.f_code)
    ]
    own = [call for call in written if not is_library_file(_file(call))]
    own = own or [call for call in written if _file(call) == _file(written[0])]
    if own:
        return f"{_file(own[-1])}, line {own[-1].tb_lineno}"
    if isinstance(error, SyntaxError) and error.lineno:
        return f"{error.filename}, line {error.lineno}"
    return "in the puzzle"
