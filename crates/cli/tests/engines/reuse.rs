//! The journal: a reused verdict is the one that a fresh run gives.

use std::collections::BTreeMap;

use incisor_model::{MutantResult, Status};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::fixture::Fixture;
use crate::verdicts::Verdicts;
use crate::vitest;

/// Each swaps two texts in a file. With an empty text, the file comes and goes.
type Edit = (&'static str, &'static str, &'static str);

const VITEST_EDITS: [Edit; 9] = [
    ("src/price.js", "a + b", "b + a"),
    ("src/round.js", "(n) => n;", "(n) => Math.max(n, 5);"),
    ("src/stock.js", "a - b", "-b + a"),
    ("test/stock.test.js", "left(3, 0)", "left(4, 1)"),
    ("test/helper.js", "a === b", "typeof a === typeof b"),
    ("test/price.json", "[2, 3]", "[5, 0]"),
    ("vitest.config.js", "STRICT: 'yes'", "STRICT: 'no'"),
    ("test/more.test.js", "", MORE_TESTS),
    ("README.md", "old", "new"),
];
const MORE_TESTS: &str = "import { expect, test } from 'vitest';
import { left } from '../src/stock.js';
test('more', () => expect(left(2, 1)).toBe(1));";
const PYTEST_EDITS: [Edit; 5] = [
    ("app.py", "return number", "return max(number, 5)"),
    ("test_app.py", "left(3, 0)", "left(4, 1)"),
    ("helper.py", "a == b", "type(a) is type(b)"),
    ("price.json", "[2, 3]", "[5, 0]"),
    ("pytest.ini", "-k test", "-k left"),
];

fn apply(fixture: &Fixture, (file, one, other): Edit) {
    if !one.is_empty() {
        let text = fixture.read(file);
        let (from, to) = if text.contains(one) { (one, other) } else { (other, one) };
        assert!(text.contains(from), "{file}");
        fixture.write(file, &text.replace(from, to));
    } else if std::fs::remove_file(fixture.path(file)).is_err() {
        fixture.write(file, other);
    }
}

fn statuses(run: &Verdicts) -> BTreeMap<&str, Status> {
    assert!(run.report.tallies().score().is_some(), "{}", run.trace);
    run.report.mutants().map(|(_, mutant)| (mutant.id.as_str(), mutant.status)).collect()
}

fn is_reused(mutant: &MutantResult) -> bool {
    mutant.evidence.as_ref().is_some_and(|it| it.reused)
}

/// Makes every edit once, in a seeded order, and returns what was reused after each.
fn walk(fixture: &Fixture, edits: &[Edit]) -> BTreeMap<&'static str, Vec<String>> {
    let order = Just(edits.to_vec()).prop_shuffle();
    let order = order.new_tree(&mut TestRunner::deterministic()).unwrap().current();
    let (mut last, mut changes) = (fixture.mutate_on(1, ""), 0);
    let mut reused = BTreeMap::new();
    for edit in order {
        apply(fixture, edit);
        let (run, fresh) = (fixture.mutate_on(1, ""), fixture.mutate_on(1, "--fresh --no-report"));
        assert_eq!(statuses(&run), statuses(&fresh), "after {edit:?}\n{}", run.trace);
        assert_eq!(fresh.places(is_reused), [""; 0]);
        let (before, after) = (statuses(&last), statuses(&run));
        changes +=
            before.iter().filter(|&(id, was)| after.get(id).is_some_and(|is| is != was)).count();
        reused.insert(edit.0, run.places(is_reused));
        last = run;
    }
    assert!(changes > 1, "the edits have to change verdicts, or any reuse would pass");
    reused
}

#[test]
fn on_vitest_reused_verdicts_equal_fresh_ones_and_other_suites_keep_theirs() {
    let reused = walk(&vitest::fixture("reuse", 5), &VITEST_EDITS);
    let reuses = |edited, place: &str| reused[edited].iter().any(|it| it.starts_with(place));
    for edited in ["src/price.js", "src/round.js", "README.md"] {
        assert!(reuses(edited, "src/stock.js"), "{reused:#?}");
    }
    for edited in ["src/stock.js", "test/stock.test.js", "test/more.test.js", "README.md"] {
        assert!(reuses(edited, "src/price.js"), "{reused:#?}");
    }
    // Only the mutant that empties `total` never calls `round`.
    let callers = reused["src/round.js"].iter().filter(|it| it.starts_with("src/price.js"));
    assert_eq!(callers.count(), 1, "{reused:#?}");
    for edited in ["src/stock.js", "test/stock.test.js"] {
        assert!(reuses(edited, "src/stock.js:3"), "{reused:#?}");
    }
    assert_eq!(reused["vitest.config.js"], [""; 0]);
}

#[test]
fn on_pytest_reused_verdicts_equal_fresh_ones() {
    let fixture = crate::pytest::fixture("reuse", "9");
    // The mutant of a returned value is what shows each call of these functions.
    fixture.write("incisor.toml", "");
    let reused = walk(&fixture, &PYTEST_EDITS);
    let keeps_left = |edited| reused[edited].contains(&"app.py:10".into());
    assert!(keeps_left("app.py") && !keeps_left("test_app.py"), "{reused:#?}");
    let again = fixture.mutate_on(1, "");
    assert!(
        !again.places(is_reused).is_empty()
            && again
                .trace
                .lines()
                .filter(|it| it.contains("worker"))
                .all(|it| it.contains("no mutant")),
        "{}",
        again.trace
    );
}
