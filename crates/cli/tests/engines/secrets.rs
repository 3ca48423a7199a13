//! Each runner quotes and shortens values in its own way, and none of those is stored.

use crate::fixture::{Fixture, toolchain};

const TOKEN: &str = "Zq7Xw9Kv2Jm4Hy6Tn8Rb3Gd5Fc1Ls0PzQx7Wk9Vj2Mh4Yt6Nr8";

fn stores_no_part_of_the_token(mut fixture: Fixture, file: &str) {
    fixture.env.push(("API_TOKEN", TOKEN.into()));
    for engine in ["fast", "reference"] {
        let run = fixture.mutate_on(1, &format!("{file} --engine {engine}"));
        assert_eq!(run.exit_code, Some(0));
        let mut reasons = run.report.mutants().filter_map(|(_, it)| it.status_reason.as_ref());
        assert!(reasons.any(|it| it.contains("[$API_TOKEN]")));
        let stored = fixture.read(".incisor/report.json") + &fixture.read(".incisor/journal.jsonl");
        for at in 0..=TOKEN.len() - 4 {
            assert!(!stored.contains(&TOKEN[at..at + 4]), "{at} in {stored}");
        }
    }
}

#[test]
fn vitest_cuts_the_end_off() {
    let fixture = Fixture::js("secrets", "vitest-3", "vitest run vitest");
    stores_no_part_of_the_token(fixture, "src/client.js");
}

#[test]
fn node_prints_a_diff() {
    let fixture = Fixture::js("secrets", "vitest-3", "node --test test/node.test.js");
    stores_no_part_of_the_token(fixture, "src/client.js");
}

#[test]
fn pytest_cuts_the_middle_out() {
    let mut fixture = Fixture::new("secrets");
    fixture.env.push(("VIRTUAL_ENV", toolchain("pytest/9").into()));
    stores_no_part_of_the_token(fixture, "client.py");
}
