//! The infection check and the reasons for survivors, from each kind of shim to the report.

use crate::fixture::Fixture;
use crate::js_runners::with_bun;
use crate::pytest::python_fixture;

const CONFIG: &str = r#"[mutate]
exclude-operators = ["BlockStatement", "FunctionBody", "NumberLiteral", "ReturnValue"]
"#;

/// The tests have totals of 10 and 90, and look only at what the first one gives.
fn explains(fixture: &Fixture, file: &str, test: &str, values: &str) {
    fixture.write("incisor.toml", CONFIG);
    let run = fixture.mutate_on(1, "");
    run.is_whole().hands_over(0);
    let survivors = run.report.mutants().filter(|(_, it)| it.status.is_undetected());
    let unchecked = format!(
        "in \"{test}\" ({file}) this gave {values}, and no assertion noticed: add one there"
    );
    let mut boundaries = 0;
    for (_, mutant) in survivors {
        let reason = mutant.evidence.as_ref().and_then(|it| it.explanation());
        if mutant.replacement == ">=" {
            let expected = format!("`total` was 10 and 90, never 50: add a case to {file}");
            assert_eq!((reason, mutant.tests_completed), (Some(expected), None), "{}", run.trace);
            boundaries += 1;
        } else {
            assert_eq!(reason.as_ref(), Some(&unchecked), "{mutant:?}\n{}", run.trace);
        }
    }
    assert!(boundaries == 1 && run.places(|it| it.status.is_undetected()).len() > 1);
}

#[test]
fn javascript_runners_skip_an_uninfected_suite_and_say_why_a_mutant_survived() {
    for fixture in [
        Fixture::js("why/js", "mocha-12", "mocha"),
        with_bun(Fixture::js("why/js", "mocha-12", "bun test")),
    ] {
        let test = "a large order ships free";
        explains(&fixture, "test/shipping.test.js", test, "false instead of true");
    }
}

#[test]
fn pytest_says_why_a_mutant_survived() {
    let test = "test_a_large_order_ships_free";
    explains(&python_fixture("why/python", "9"), "test_shipping.py", test, "False instead of True");
}

#[test]
fn cargo_says_why_a_mutant_survived_and_trusts_only_primitive_comparisons() {
    let mut fixture = Fixture::new("why/rust");
    fixture.env.push(("XDG_CACHE_HOME", fixture.root().with_file_name("cache").into()));
    explains(&fixture, "src/lib.rs", "a_large_order_ships_free", "false instead of true");
}
