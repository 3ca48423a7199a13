//! The table from which `shims/infection.py` learns what to compare at each switch.

use std::collections::BTreeMap;

use incisor_model::{Mutation, Switch};

pub(super) const FILE: &str = "contrasts.json";

#[derive(Default, serde::Serialize)]
pub(super) struct Contrasts(BTreeMap<Switch, Vec<(String, String, bool)>>);

impl Contrasts {
    pub fn add(&mut self, text: &str, mutations: &[(Switch, &Mutation)]) {
        for (switch, levels) in incisor_syntax::python::contrasts(text, mutations) {
            let levels = levels.into_iter().map(|it| (it.original, it.mutated, it.is_only_tested));
            self.0.insert(switch, levels.collect());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use incisor_model::LineIndex;

    use super::*;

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

original, instrumented, contrasts, mutants = json.loads(sys.argv[1])
infection = Infection(contrasts)
builtins.__incisor__, builtins.__incisor_default__ = ask, lambda *_: False
assert run(instrumented) == run(original)
for switch in sorted(infection.end_test()):
    name, text = mutants[switch]
    assert run(text) == run(original), name
    print(name)
"#;

    #[test]
    fn a_mutant_is_uninfected_only_if_built_in_values_show_it_and_no_code_runs_twice() {
        let all = incisor_syntax::mutations("a.py", PROGRAM, &Default::default()).unwrap();
        let numbered: Vec<_> = (0..).zip(&all).collect();
        let instrumented = incisor_syntax::instrument("a.py", PROGRAM, &numbered, "pass").unwrap();
        let mut contrasts = Contrasts::default();
        contrasts.add(PROGRAM, &numbered);
        let mutant = |Mutation { span, replacement, .. }: &Mutation| {
            let line = LineIndex::new(PROGRAM).line_of(span.start);
            let name = format!("{line}: {} to {replacement}", &PROGRAM[span.range()]);
            (name, span.splice(PROGRAM, replacement))
        };
        let mutants: Vec<_> = all.iter().map(mutant).collect();
        let input = serde_json::json!([PROGRAM, instrumented.text, contrasts, mutants]);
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
}
