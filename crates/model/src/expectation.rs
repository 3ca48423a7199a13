//! A declared mutant can say which failure it expects. Any other is not a kill.

use crate::{Expectation, Failure, Observation};

/// How runners that only print mark a test that passed.
const PASS_MARKS: [&str; 6] = ["✓", "✔", "√", "PASS", "(pass)", "... ok"];

impl Expectation {
    pub fn expects_a_failure(&self) -> bool {
        self.killed_by.is_some() || self.fails_with.is_some()
    }

    pub fn is_expected(&self, failure: &Failure, seen: &Observation) -> bool {
        let holds = |text: &str, part: &Option<String>| {
            part.as_ref().is_none_or(|part| text.contains(part))
        };
        if seen.passed.is_some() {
            return holds(&failure.name, &self.killed_by)
                && holds(&failure.message, &self.fails_with);
        }
        // A plain command names no tests, so its output is all there is.
        let passes = |line: &str| {
            line.trim_start().starts_with("ok ")
                || PASS_MARKS.iter().any(|mark| line.contains(mark))
        };
        let named = self.killed_by.is_none()
            || seen.output.lines().any(|line| holds(line, &self.killed_by) && !passes(line));
        named && holds(&seen.output, &self.fails_with)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wanted() -> Expectation {
        Expectation {
            killed_by: Some("empty secret".into()),
            fails_with: Some("be false".into()),
            ..Expectation::default()
        }
    }

    #[test]
    fn the_name_and_the_message_must_both_belong_to_the_same_failure() {
        let seen = Observation {
            passed: Some(1),
            output: "empty secret: be false".into(),
            ..Observation::default()
        };
        let expected = |name: &str, message: &str| {
            wanted().is_expected(
                &Failure { name: name.into(), message: message.into(), ..Failure::default() },
                &seen,
            )
        };
        assert!(expected("rejects an empty secret", "expected true to be false"));
        assert!(!expected("rejects an empty secret", "SyntaxError"));
        assert!(!expected("another test", "expected true to be false"));
    }

    #[test]
    fn in_a_commands_output_a_test_that_passed_is_not_the_killer() {
        let expected = |output: &str| {
            wanted().is_expected(
                &Failure::default(),
                &Observation { output: output.into(), ..Observation::default() },
            )
        };
        assert!(expected("not ok 1 - empty secret\nshould be false"));
        assert!(!expected("not ok 1 - empty secret\nSyntaxError"));
        for passed in ["  ok 1 - empty secret", "✓ empty secret", "test empty secret ... ok"] {
            assert!(!expected(&format!("{passed}\nshould be false")), "{passed}");
        }
        assert!(!expected("ok 1 - empty secret\nnot ok 2 - other\nshould be false"));
    }
}
