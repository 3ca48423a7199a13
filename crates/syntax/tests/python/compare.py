"""Runs each program with a switch on and with that edit spliced in, and requires one result."""

import builtins
import json
import re
import sys
import warnings

MOST_STEPS = 3000


def run(text, active=None):
    """What the program did, and whether it asked for the active switch."""
    asked, out, steps = set(), [], iter(range(MOST_STEPS))
    builtins.__incisor__ = lambda switch: asked.add(switch) or switch == active
    builtins.__incisor_see__ = {}.get
    builtins.__incisor_lap__ = lambda *_: True
    builtins.__incisor_default__ = lambda switch, *_: builtins.__incisor__(switch)
    code = compile(text.encode(), "program", "exec")

    def step(frame, event, argument):
        if frame.f_code.co_filename != "program":
            return None
        if next(steps, None) is None:
            raise TimeoutError
        return step

    scope = {"out": out, "__name__": "__main__"}
    sys.settrace(step)
    try:
        exec(code, scope)
    except TimeoutError:
        out = ["endless"]
    except Exception as error:
        out.append(type(error).__name__)
    sys.settrace(None)
    return re.sub("0x[0-9a-f]+", "", repr([out, sorted(scope)])), active in asked


warnings.simplefilter("ignore")
for case in json.load(sys.stdin):
    switched = case["instrumented"]
    original, _ = run(case["text"])
    assert "Error'], [" not in original, original
    assert run(switched)[0] == original, switched
    for switch, (name, spliced, placed) in enumerate(case["mutants"]):
        expected, _ = run(spliced)
        if placed:
            actual, asked = run(switched, switch)
            assert actual == expected, f"{name}\n{actual}\n{expected}\n{switched}"
            assert asked or expected == original, f"{name} acts without being asked"
