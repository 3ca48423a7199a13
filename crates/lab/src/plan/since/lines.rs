//! Which of a file's mutants its changed lines ask for.

use incisor_host::{ChangedLines, Removal};
use incisor_model::{LineIndex, Mutant};
use incisor_project::Ecosystem;

/// They span all that a block does, so a line within one has not touched it.
const BODIES: [&str; 2] = ["BlockStatement", "FunctionBody"];

struct Choice<'a> {
    mutants: &'a [Mutant],
    lines: LineIndex<'a>,
    is_python: bool,
    /// By line, the mutants that span it.
    spanning: Vec<Vec<usize>>,
    taken: Vec<bool>,
}

/// One answer for each mutant.
pub fn taken(path: &str, text: &str, mutants: &[Mutant], changed: &ChangedLines) -> Vec<bool> {
    let last = mutants.iter().map(|it| it.location.end.line).max().unwrap_or(0);
    let mut spanning = vec![Vec::new(); last as usize + 1];
    for (at, it) in mutants.iter().enumerate() {
        for line in it.location.start.line..=it.location.end.line {
            spanning[line as usize].push(at);
        }
    }
    let mut choice = Choice {
        mutants,
        lines: LineIndex::new(text),
        is_python: Ecosystem::of(path) == Some(Ecosystem::Python),
        spanning,
        taken: vec![false; mutants.len()],
    };
    for line in changed.written.iter().flat_map(|it| *it.start()..=last.min(*it.end())) {
        choice.written(line);
    }
    for removal in &changed.removals {
        choice.removed(removal);
    }
    choice.taken
}

impl Choice<'_> {
    fn written(&mut self, line: u32) {
        let (own, around): (Vec<_>, Vec<_>) = self.spanning(line).partition(|&at| {
            let place = self.mutants[at].location;
            place.start.line == line || place.end.line == line
        });
        let is_code = self.lines.line(line).is_some_and(|it| self.is_code(it));
        if is_code && own.is_empty() {
            self.take_smallest(&around);
        }
        let is_expression = |at: &usize| !BODIES.contains(&self.mutants[*at].mutation.operator);
        for at in
            own.into_iter().chain(around.into_iter().filter(|at| is_code && is_expression(at)))
        {
            self.taken[at] = true;
        }
    }

    /// Code that was deleted, or turned into a comment.
    fn removed(&mut self, Removal { place, lines }: &Removal) {
        let has_code = |line: &u32| self.lines.line(*line).is_some_and(|it| self.is_code(it));
        let Some(gone) = lines.iter().find(|it| self.is_code(it)) else { return };
        if place.clone().any(|line| has_code(&line)) {
            return;
        }
        let before = (1..place.start).rev().find(has_code);
        let after = (place.end..self.spanning.len() as u32).find(has_code);
        let depth = indentation(gone);
        // At the same depth, a neighbour belongs to the same body or expression.
        let is_sibling = |line: &u32| {
            depth > 0 && self.lines.line(*line).is_some_and(|it| indentation(it) == depth)
        };
        let siblings = before.into_iter().chain(after).filter(is_sibling);
        let (mut around, single): (Vec<_>, Vec<_>) =
            siblings.flat_map(|line| self.spanning(line)).partition(|&at| {
                let it = &self.mutants[at];
                it.location.start.line < it.location.end.line
                    || BODIES.contains(&it.mutation.operator)
            });
        let spans_the_gap = |at: &usize| self.mutants[*at].location.end.line >= place.end;
        around.extend(self.spanning(place.start - 1).filter(spans_the_gap));
        // A block that merely opens or closes next to the gap does not hold it.
        around.retain(|at| {
            let it = &self.mutants[*at];
            let has_gap = it.location.start.line < place.start && spans_the_gap(at);
            let start = self.lines.line(it.location.start.line).map_or(0, indentation);
            has_gap || it.location.start.column as usize == start + 1 && start == depth
        });
        if around.is_empty() {
            single.into_iter().for_each(|at| self.taken[at] = true);
        }
        self.take_smallest(&around);
    }

    fn spanning(&self, line: u32) -> impl Iterator<Item = usize> {
        self.spanning.get(line as usize).into_iter().flatten().copied()
    }

    /// One place may have several mutants. An ignored one says nothing about what lies in it.
    fn take_smallest(&mut self, among: &[usize]) {
        let size = |at: usize| {
            let mutation = &self.mutants[at].mutation;
            (mutation.ignored.is_some(), mutation.span.range().len())
        };
        let least = among.iter().map(|&at| size(at)).min();
        for &at in among.iter().filter(|&&at| Some(size(at)) == least) {
            self.taken[at] = true;
        }
    }

    fn is_code(&self, line: &str) -> bool {
        let line = line.trim();
        let is_comment = match self.is_python {
            true => line.starts_with('#'),
            false => {
                line.starts_with("//")
                    || line.starts_with("/*") && line.find("*/") == Some(line.len() - 2)
            }
        };
        !line.is_empty() && !is_comment
    }
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;
    use crate::plan::generated;

    /// A line of `diff` starts with `+`, `-` or a space. Gives each taken mutant's first and last line.
    fn places(path: &str, diff: &str) -> String {
        let (mut text, mut changed, mut next) = (String::new(), ChangedLines::default(), 1);
        for (sign, line) in diff.lines().map(|it| it.split_at(1)) {
            if sign == "-" {
                changed.removals.push(Removal { place: next..next, lines: vec![line.into()] });
                continue;
            }
            if sign == "+" {
                changed.written.push(next..=next);
                let replaced = changed.removals.iter_mut().filter(|it| it.place.end == next);
                replaced.for_each(|it| it.place.end += 1);
            }
            text += &format!("{line}\n");
            next += 1;
        }
        let mutants =
            generated::mutants(path, &text, &Default::default(), &Settings::default()).unwrap();
        let chosen = mutants.iter().zip(taken(path, &text, &mutants, &changed)).filter(|it| it.1);
        let lines =
            chosen.map(|(it, _)| format!("{}-{}", it.location.start.line, it.location.end.line));
        Vec::from_iter(std::collections::BTreeSet::from_iter(lines)).join(" ")
    }

    #[test]
    fn a_written_line_takes_what_touches_it_or_else_the_smallest_round_it() {
        for (diff, expected) in [
            (" function f() {\n   if (\n     a ||\n+    b\n   ) return c;\n }", "3-4 4-4"),
            (" function f() {\n   x = {\n+    a: true,\n   };\n }", "2-4 3-3"),
            (" function f() {\n   if (a) {\n+    b = c;\n   }\n }", "2-4"),
            (" function f() {\n   a();\n+  // why\n+\n }", ""),
        ] {
            assert_eq!(places("a.js", diff), expected, "{diff}");
        }
        assert_eq!(places("a.rs", " fn f() -> u8 {\n     let a = b;\n+    a\n }"), "2-3");
    }

    #[test]
    fn deleted_code_takes_the_smallest_mutant_round_the_gap() {
        for (path, diff, expected) in [
            ("a.js", " function f() {\n   a();\n-  check();\n   b();\n }", "1-4"),
            ("a.js", " function f() {\n-  check();\n+  // check();\n   b();\n }", "1-4"),
            (
                "a.js",
                " function f() {\n   if (\n-    a &&\n     b &&\n     c\n   ) d();\n }",
                "3-4",
            ),
            ("a.js", " function f() {\n-  // why\n   b();\n }", ""),
            ("a.js", "-function gone() {}\n function f() {\n   b();\n }", ""),
            ("a.rs", " fn f() -> u8 {\n-    check();\n     a\n }", "2-2"),
            ("a.py", " def f():\n-    check()\n     return a\n", "2-2"),
        ] {
            assert_eq!(places(path, diff), expected, "{diff}");
        }
    }
}
