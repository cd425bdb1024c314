"""The `sitecrawl` command. This file loads no library before it is ready for Ctrl-C."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

__all__ = ["main"]

_INTERRUPTED = 130


def main(argv: "Sequence[str] | None" = None) -> int:
    """Do what the words after `sitecrawl` ask, and return the exit status. Without `argv`, they are the process's."""
    try:
        if argv is None:
            _exit_on_ctrl_c()
            import gc

            gc.disable()  # imports make objects that live for good, so collecting during them is wasted
        from sitecrawl.cli.dispatch import dispatch

        return dispatch(argv)
    except KeyboardInterrupt:
        return _INTERRUPTED


def _exit_on_ctrl_c() -> None:
    """An import may swallow a KeyboardInterrupt, or turn it into another error. A run sets its own handler."""
    import os
    import signal

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(_INTERRUPTED))
