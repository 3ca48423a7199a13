//! Runs the infection check on a program, beside each of its mutants as a plain edit.

use std::process::Command;

use incisor_model::{LineIndex, Mutation};

const PROGRAM: &str = r#"
def plain(n, text, table, box, loud, flag=True, other=None):
    out.append(n < 9)
    if text: out.append(text.strip())
    out.append("key" in table)
    out.append(box.empty)
    out.append(loud.empty)
    out.append(loud < n)
    if loud: out.append(n)
    for at in table: out.append(at <= n)
    out.append(n and text)
    out.append(text + text[len(text):])
    table[0] = flag, other
    if box.empty or box.fill() or n > 2: out.append(table)
"#;
const DRIVER: &str = r#"
import builtins, json, sys
from shims.infection import Infection

class Box:
    empty = None
    def fill(self): self.empty = True

class Loud:
    empty = property(lambda self: out.append("read"))
    def __lt__(self, other): out.append("<")
    def __le__(self, other): out.append("<=")
    def __bool__(self): return not out.append("truth")

def run(text):
    global out
    scope = {"out": (out := [])}
    exec(text, scope)
    scope["plain"](3, " a", {0: 0, 1: 0, 3: 0}, Box(), Loud(), other=4)
    return out

def ask(switch):
    infection.examine(switch)

original, instrumented, checks, mutants = json.loads(sys.argv[1])
infection = Infection(checks)
builtins.__incisor__, builtins.__incisor_default__ = ask, lambda *_: False
builtins.__incisor_see__ = infection.see
infection.begin_test(0)
assert run(instrumented) == run(original)
for switch in sorted(infection.end_test()):
    name, text = mutants[switch]
    assert run(text) == run(original), name
    print(name)
seen = {mutants[it["switch"]][0]: it for it in infection.sightings(set())}
assert seen["3: < to <="]["operands"] == [["3"], ["9"]], seen
assert [seen["3: < to >="][it] for it in ("test", "original", "mutated")] == [0, "True", "False"]
# Only the original may ask this one for its truth.
assert "differed" not in seen["9: loud to True"] and seen["9: loud to False"]["differed"]
assert "8: < to <=" not in seen and seen["4: text.strip() to None"]["original"] is None
"#;

#[test]
fn a_mutant_is_uninfected_only_if_built_in_values_show_it_and_no_code_runs_twice() {
    let all = incisor_syntax::mutations("a.py", PROGRAM, &Default::default()).unwrap();
    let numbered: Vec<_> = (0..).zip(&all).collect();
    let instrumented = incisor_syntax::instrument("a.py", PROGRAM, &numbered, "pass").unwrap();
    let mutant = |Mutation { span, replacement, .. }: &Mutation| {
        let line = LineIndex::new(PROGRAM).line_of(span.start);
        let name = format!("{line}: {} to {replacement}", &PROGRAM[span.range()]);
        (name, span.splice(PROGRAM, replacement))
    };
    let mutants: Vec<_> = all.iter().map(mutant).collect();
    let input = serde_json::json!([PROGRAM, instrumented.text, instrumented.checks, mutants]);
    let mut python = Command::new("python3");
    python.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/python"));
    let output = python.args(["-Bc", DRIVER, &input.to_string()]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let expected = [
        "3: < to <=",
        "3: 9 to 10",
        "4: text to True",
        "4: strip to lstrip",
        "5: \"key\" to \"\"",
        "6: box.empty to None",
        "11: n to True",
        "14: box.empty to False",
        "14: > to >=",
    ];
    assert_eq!(String::from_utf8_lossy(&output.stdout).lines().collect::<Vec<_>>(), expected);
}
