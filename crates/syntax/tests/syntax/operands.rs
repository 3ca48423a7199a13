//! Dropping one operand of a chain, in every language.

use incisor_model::Mutation;
use incisor_syntax::{Options, mutations};

use crate::support::switch_all;

fn dropped(path: &str, text: &str) -> Vec<Mutation> {
    let mut all = mutations(path, text, &Options::default()).unwrap();
    all.retain(|it| it.operator == "LogicalOperand");
    all
}

/// Each case is some code for the place of `CODE` in the frame, and what becomes of it.
fn assert_edits(path: &str, frame: &str, cases: &[(&str, &[&str])]) {
    for (code, expected) in cases {
        let text = frame.replace("CODE", code);
        let found = dropped(path, &text);
        let edited: Vec<_> =
            found.iter().map(|it| it.span.splice(&text, &it.replacement)).collect();
        let expected: Vec<_> = expected.iter().map(|it| frame.replace("CODE", it)).collect();
        assert_eq!(edited, expected);
        assert_eq!(switch_all(path, &text, &found).unplaced, [], "{code}");
    }
}

#[test]
fn javascript_drops_each_operand_that_has_no_such_mutant_yet() {
    let cases: [(&str, &[&str]); 9] = [
        ("if (a || b) c()", &["if (false || b) c()", "if (a || false) c()"]),
        ("x = a && b && c", &["x = true && b && c", "x = a && true && c", "x = a && b"]),
        ("x = a && b || c", &["x = true && b || c", "x = a || c", "x = a && b"]),
        ("x = !(a || (b)) ? c : d", &["x = !(false || (b)) ? c : d", "x = !(a || false) ? c : d"]),
        ("x = a || {}", &["x = false || {}", "x = a"]),
        ("x = a || 'none'", &["x = false || 'none'"]),
        ("x = <p>{a && <b />}</p>", &["x = <p>{true && <b />}</p>", "x = <p>{a}</p>"]),
        ("x = a > 1 && (b === c)", &[]),
        ("x = a ?? b", &[]),
    ];
    assert_edits("a.tsx", "CODE", &cases);
}

#[test]
fn python_drops_each_operand_but_literals_and_needed_names() {
    let cases: [(&str, &[&str]); 7] = [
        ("if not (a or b): c()", &["if not (False or b): c()", "if not (a or False): c()"]),
        (
            "x = a and b > 1 and c",
            &["x = True and b > 1 and c", "x = a and True and c", "x = a and b > 1"],
        ),
        (
            "x = a and b or c",
            &["x = False or c", "x = True and b or c", "x = a or c", "x = a and b"],
        ),
        ("x = (a) or (b)", &["x = (False) or (b)", "x = (a)"]),
        ("x = a or 'none'", &["x = False or 'none'"]),
        ("if (m := f()) and m.ok: c()", &["if (m := f()) and True: c()"]),
        ("x = (m := a) or (m := b)", &["x = (False) or (m := b)", "x = (m := a)"]),
    ];
    assert_edits("a.py", "def f():\n    CODE\n", &cases);
}

#[test]
fn rust_drops_each_operand_but_a_let() {
    let cases: [(&str, &[&str]); 5] = [
        ("a || b || c", &["false || b || c", "a || false || c", "a || b || false"]),
        (
            "a && (b || c)",
            &["true && (b || c)", "a && true", "a && (false || c)", "a && (b || false)"],
        ),
        ("while let Some(a) = b && a.ok {}", &["while let Some(a) = b && true {}"]),
        ("if let Some(a) = b && a.ok {}", &[]),
        ("cfg!(unix) && a", &["cfg!(unix) && true"]),
    ];
    assert_edits("a.rs", "fn f() { CODE }", &cases);
}

#[test]
fn a_comment_ignores_the_operand_on_its_own_line_only() {
    for (path, text) in [
        ("a.js", "x = a ||\n  b || // incisor: ignore\n  c"),
        ("a.py", "x = (a or\n  b or  # incisor: ignore\n  c)"),
        ("a.py", "x = (a\n  or b  # pragma: no mutate\n  or c)"),
        ("a.rs", "fn f() { a\n  || b // incisor: ignore\n  || c }"),
    ] {
        let ignored: Vec<_> = dropped(path, text).iter().map(|it| it.ignored.is_some()).collect();
        assert_eq!(ignored, [false, true, false], "{text}");
    }
}

#[test]
fn the_edits_of_a_long_chain_are_no_larger_than_it() {
    for (path, frame, link) in [
        ("a.js", "x = CODE", " || "),
        ("a.py", "x = CODE", " or "),
        ("a.rs", "fn f() { CODE }", " || "),
    ] {
        let text = frame.replace("CODE", &["a"; 500].join(link));
        let found = dropped(path, &text);
        let size: usize = found.iter().map(|it| it.span.range().len() + it.replacement.len()).sum();
        assert_eq!(found.len(), 500);
        assert!(size < 2 * text.len(), "{path}: {size}");
        assert!(switch_all(path, &text, &found).text.len() < 40 * text.len());
    }
}
