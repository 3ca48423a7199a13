//! Finds the function bodies and the tests of a file, so that an edit can be traced to them.

mod js;
mod python;
mod rust;

use incisor_model::{Parts, Span, TestText};

use crate::{Language, nesting};

/// `None` for a file that does not parse, or whose language is not divided. Only a file that
/// `is_of_tests` has tests, unless its language marks them.
pub fn parts(path: &str, text: &str, is_of_tests: bool) -> Option<Parts> {
    let language = Language::of(path)?;
    let found = nesting::with_room_for(text, || match language {
        Language::JavaScript | Language::TypeScript => js::parts(path, text, is_of_tests).map(Some),
        Language::Python => python::parts(text, is_of_tests).map(Some),
        Language::Rust => rust::parts(text).map(Some),
        Language::Vue | Language::Svelte => Ok(None),
    });
    let mut parts = found.ok()??;
    parts.bodies.sort_by_key(|it| it.span.start);
    parts.tests.sort_by_key(|it| it.span.start);
    let (marker, mut taken) = (if language == Language::Python { "#" } else { "//" }, 0);
    for TestText { span, .. } in &mut parts.tests {
        span.start =
            taken + without_last_comments(&text[taken as usize..span.start as usize], marker);
        taken = span.end;
    }
    Some(parts)
}

/// The length of `text` without the comment lines at its end, other than those that may be part of
/// a string or speak to a tool.
fn without_last_comments(text: &str, marker: &str) -> u32 {
    let mut rest = text.trim_end();
    while let Some((before, line)) = rest.rsplit_once('\n')
        && line.trim_start().starts_with(marker)
        && !line.contains(['"', '`', '@', '}'])
        && !line.contains("'''")
    {
        rest = before.trim_end();
    }
    rest.len() as u32
}

/// What a group of tests has before the first of its `members` and after the last.
fn ends_of_group(group: Span, members: Span, title: &str) -> [TestText; 2] {
    [Span::new(group.start, members.start), Span::new(members.end, group.end)]
        .map(|span| TestText { span, title: Some(title.into()) })
}

/// The words of `text` that are `wanted`, other than where `keywords` define them.
fn mentions(text: &str, keywords: &[&str], wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    let words = Vec::from_iter(words.filter(|it| !it.is_empty()));
    let used = words.windows(2).filter(|it| !keywords.contains(&it[0]) && wanted(it[1]));
    std::collections::BTreeSet::from_iter(used.map(|it| it[1].to_owned())).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bodies<'t>(path: &str, text: &'t str) -> Vec<(&'t str, Vec<&'t str>)> {
        let texts = |spans: &[Span]| spans.iter().map(|it| &text[it.range()]).collect();
        let found = parts(path, text, false).unwrap().bodies;
        found.iter().map(|it| (&text[it.span.range()], texts(&it.openings))).collect()
    }

    /// The titles, and the words that are in no test.
    fn tests(path: &str, text: &str) -> (String, String) {
        let (found, mut frame) = (parts(path, text, true).unwrap().tests, text.to_owned());
        found.iter().rev().for_each(|it| frame.replace_range(it.span.range(), ""));
        let titles = Vec::from_iter(found.iter().map(|it| it.title.as_deref().unwrap_or("?")));
        (titles.join(","), Vec::from_iter(frame.split_whitespace()).join(" "))
    }

    #[test]
    fn a_body_is_that_of_an_outermost_function() {
        let js = "function f(a = 1) { g(() => 2) }\nclass A { m() {} }\nconst h = (x) => x + 1;";
        let expected = ["{ g(() => 2) }", "{}", "x + 1"].map(|it| (it, vec![it]));
        assert_eq!(bodies("a.ts", js), expected);
        let rust = "fn f() { a(); b }\nimpl A { fn m() { if c { d } } const fn k() { 1 } }\n\
                    fn global() { impl B for A {} }";
        let expected = [("a(); b", vec!["a(); b", "a();"]), ("if c { d }", vec!["if c { d }"; 2])];
        assert_eq!(bodies("a.rs", rust), expected);
        assert_eq!(parts("a.py", "def f(:", false), None);
    }

    #[test]
    fn a_python_body_leaves_out_what_counts_without_a_call() {
        let text = "def f():\n 'doc'\n return a\ndef g():\n yield 1\n\
                    class A:\n def m(s):\n  try:\n   if b: c\n  finally: d\n";
        let found = bodies("a.py", text);
        assert_eq!(found[0], ("return a", vec!["return a", "a"]));
        assert_eq!((found.len(), found[1].1.last()), (2, Some(&"b")));
    }

    #[test]
    fn javascript_tests_and_groups_of_nothing_else_are_no_part_of_the_frame() {
        let text = "import a from 'a';\n// @vitest-environment x\n// Why.\ntest('one', () => {});\n\
                    describe('pure', () => { it.each([1])('n %s', () => {}); it.only(`two`, function () {}, 5) });\n\
                    describe('hooked', () => { beforeEach(f); it('three', () => {}); it('four', made()); });";
        let frame = "import a from 'a'; // @vitest-environment x \
                     describe('hooked', () => { beforeEach(f); it('four', made()); });";
        assert_eq!(tests("a.test.js", text), ("one,pure,?,two,pure,three".into(), frame.into()));
        assert_eq!(parts("a.js", text, false).unwrap().tests, []);
    }

    #[test]
    fn a_python_fixture_is_no_test_and_a_test_that_is_called_is_mentioned() {
        let text = "@pytest.fixture\ndef test_db(): pass\n# Why.\n@mark.slow\ndef test_a(): pass\n\
                    class TestB:\n def test_b(s): test_a()\nclass C(TestCase):\n x = 1\n def test_c(s): pass\n";
        let frame = "@pytest.fixture def test_db(): pass class C(TestCase): x = 1";
        let titles = "test_a,TestB,test_b,TestB,test_c";
        assert_eq!(tests("test_a.py", text), (titles.into(), frame.into()));
        assert_eq!(parts("test_a.py", text, true).unwrap().mentions, ["TestCase", "test_a"]);
    }

    #[test]
    fn a_rust_test_is_a_private_function_that_is_marked() {
        let text =
            "mod t { #[test] fn a() {} #[tokio::test] async fn b() { a() } #[test] pub fn c() {} }";
        assert_eq!(tests("a.rs", text), ("a,b".into(), "mod t { #[test] pub fn c() {} }".into()));
        assert_eq!(parts("a.rs", text, false).unwrap().mentions, ["a"]);
    }
}
