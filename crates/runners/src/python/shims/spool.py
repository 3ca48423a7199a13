"""The probe of a process that has no shim, such as a child of a test. It works through files.

Instrumented modules run this file by its path, so it imports nothing of the shim.
"""

import builtins
import os
from collections.abc import Callable


def attach(spool: str) -> None:
    ask = _probe(spool)
    vars(builtins).update(
        __incisor__=ask,
        __incisor_default__=lambda switch, *_: ask(switch),
        __incisor_see__={}.get,
        __incisor_lap__=lambda *_: True,
    )


def _probe(spool: str) -> Callable[[int], bool]:
    # Tests may replace these.
    open_, write, close = os.open, os.write, os.close
    file = open_(spool + "/trial", os.O_RDONLY)
    trial, active = map(int, os.read(file, 64).split())
    close(file)
    seen = set()

    def ask(switch: int) -> bool:
        if switch not in seen:
            seen.add(switch)
            hits = open_(f"{spool}/hits-{trial}", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
            write(hits, b"%d\n" % switch)
            close(hits)
        return switch == active

    return ask
