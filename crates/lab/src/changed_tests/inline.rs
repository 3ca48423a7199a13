//! Tests that live in a source file: Rust's test modules, doctests, and Vitest's in-source tests.

use std::collections::HashSet;

use incisor_model::Report;

pub fn may_have_inline_tests(report: &Report, path: &str) -> bool {
    path.ends_with(".rs") || report.test_files.contains_key(path)
}

/// Whether one of the tests in `then` is no longer in `now` as it was.
pub fn alters_inline_tests(then: &str, now: &str) -> bool {
    !pieces(then).is_subset(&pieces(now))
}

/// The lines of each test, and of what lies between tests.
fn pieces(source: &str) -> HashSet<Vec<&str>> {
    let lines: Vec<_> = source.lines().map(str::trim).filter(|it| !it.is_empty()).collect();
    let opens_tests = |at: &usize| {
        let (line, next) = (lines[*at], lines.get(at + 1).copied().unwrap_or_default());
        let attribute = line.strip_prefix("#[").and_then(|it| it.split([']', '(']).next());
        attribute.is_some_and(|it| it.ends_with("test") || it == "test_case")
            || line.starts_with("#[cfg(test)]")
                && [line, next].iter().any(|it| it.contains("mod ") && it.contains('{'))
            || line.contains("import.meta.vitest")
    };
    let (code, tests) = lines.split_at((0..lines.len()).find(opens_tests).unwrap_or(lines.len()));
    let is_doc = |line: &str| line.starts_with("///") || line.starts_with("//!");
    let docs = code.chunk_by(|a, b| is_doc(a) && is_doc(b));
    let docs = docs.filter(|it| it.iter().any(|line| line.contains("```")));
    let prompts = code.windows(2).filter(|it| it[0].starts_with(">>>"));
    let tests = tests.chunk_by(|a, b| a.starts_with("#[") || !b.starts_with("#["));
    // The last test is followed by the end of its module.
    let tests = tests.map(|it| it.iter().copied().filter(|line| *line != "}").collect());
    docs.chain(prompts).map(<[_]>::to_vec).chain(tests).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_edit_to_an_existing_test_alters_the_tests() {
        let then = "/// ```\n/// assert!(f());\n/// ```\nfn f() -> bool {\n  true\n}\n#[cfg(test)]\n\
                    mod tests {\n  #[test]\n  fn a() {\n    assert!(g());\n  }\n}\n";
        for (old, new, alters) in [
            ("true", "!false", false),
            ("  }\n}", "  }\n  #[test]\n  fn b() {\n  }\n}", false),
            ("assert!(g())", "g()", true),
            ("assert!(f())", "f()", true),
            ("  #[test]", "  #[ignore]\n  #[test]", true),
        ] {
            assert_eq!(alters_inline_tests(then, &then.replace(old, new)), alters, "{new}");
        }
    }
}
