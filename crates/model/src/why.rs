//! Why a mutant survived, and the sentence that tells a user what to do about it.

use serde::{Deserialize, Serialize};

use crate::{Evidence, Lack, Plain};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    /// No test made the mutated code act differently.
    SameValue,
    /// One did, and no assertion noticed.
    Unchecked,
    #[serde(other)]
    Unknown,
}

/// What a reason rests on.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Seen {
    /// The test that lacks an assertion. `None` where the code ran outside any test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// The test file to add to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The expression that was compared, if it is short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original: Option<Plain>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutated: Option<Plain>,
    /// The mutant leaves out code that ran.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
    /// The rest of its expression could not be worked out, and may have hidden the difference.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lack: Option<Lack>,
    /// None, or the two sides of an operator.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub operands: Vec<Operand>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Operand {
    pub code: String,
    pub values: Vec<Plain>,
    /// It had other values too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
}

impl Evidence {
    /// For a survivor whose reason is known: what the tests did, and what would kill it.
    pub fn explanation(&self) -> Option<String> {
        let seen = self.seen.as_ref()?;
        match self.why? {
            Why::SameValue => Some(seen.missing_case()),
            Why::Unchecked => Some(seen.missing_assertion()),
            Why::Unknown => None,
        }
    }
}

impl Seen {
    fn subject(&self) -> String {
        self.code.as_ref().map_or_else(|| "this".into(), |code| format!("`{code}`"))
    }

    fn missing_case(&self) -> String {
        let subject = self.subject();
        let stated: Vec<String> = self.operands.iter().filter_map(Operand::statement).collect();
        let aside = if stated.is_empty() { "".into() } else { format!(" ({})", stated.join("; ")) };
        let never = |what: &str| (format!("{subject} was never {what}{aside}"), " in which it is");
        let (fact, case) = match (self.lack, &self.operands[..]) {
            (Some(Lack::Equal), [left, right]) => {
                match left.misses(right).or_else(|| right.misses(left)) {
                    Some(fact) => (fact, ""),
                    None => (
                        format!("`{}` never equalled `{}`{aside}", left.code, right.code),
                        " in which it does",
                    ),
                }
            }
            (Some(Lack::Equal), _) => {
                (format!("the two sides of {subject} were never equal"), " in which they are")
            }
            (Some(Lack::True), _) => never("true"),
            (Some(Lack::False), _) => never("false"),
            (Some(Lack::Nullish), _) => never("null or undefined"),
            (Some(Lack::Value), _) => (format!("{subject} was always None"), " in which it is not"),
            (Some(Lack::Default), _) => {
                (format!("{subject} was always given"), " that leaves it out")
            }
            (Some(Lack::Text), _) => (
                "both patterns did the same with every text that they met".into(),
                " with a text on which they differ",
            ),
            (None, _) => (
                format!("{subject} always gave the same with the change as without{aside}"),
                " in which it does not",
            ),
        };
        let place = self.file.as_ref().map(|file| format!(" to {file}")).unwrap_or_default();
        format!("{fact}: add a case{place}{case}")
    }

    fn missing_assertion(&self) -> String {
        let subject = self.subject();
        let act = match (&self.original, &self.mutated) {
            (Some(old), Some(new)) => format!("{subject} gave {new} instead of {old}"),
            (Some(old), None) => format!("{subject} no longer gave {old}"),
            _ if self.skipped => "this was left out".into(),
            _ => format!("{subject} had another value"),
        };
        let file = self.file.as_deref().unwrap_or("the tests");
        match &self.test {
            Some(test) => {
                let case = if self.partial { ", or a case that this part decides" } else { "" };
                format!(
                    "in \"{test}\" ({file}) {act}, and no assertion noticed: add one there{case}"
                )
            }
            None => format!(
                "in the set-up of {file} {act}, and no test noticed: add one that depends on it"
            ),
        }
    }
}

impl Operand {
    /// As in "`total` was 10 and 90". A literal speaks for itself.
    fn statement(&self) -> Option<String> {
        let (last, others) =
            self.values.split_last().filter(|_| Plain::of(&self.code).is_none())?;
        let others = Vec::from_iter(others.iter().map(Plain::to_string)).join(", ");
        let values = match (others.is_empty(), self.more) {
            (true, false) => last.to_string(),
            (true, true) => format!("{last} and more"),
            (false, false) => format!("{others} and {last}"),
            (false, true) => format!("{others}, {last} and more"),
        };
        Some(format!("`{}` was {values}", self.code))
    }

    fn misses(&self, bound: &Self) -> Option<String> {
        let ([limit], false) = (&bound.values[..], bound.more) else { return None };
        Some(format!("{}, never {limit}", self.statement()?))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn explain(why: &str, seen: serde_json::Value) -> Option<String> {
        let evidence = json!({ "engine": "fast", "why": why, "seen": seen });
        serde_json::from_value::<Evidence>(evidence).unwrap().explanation()
    }

    #[test]
    fn a_reason_says_what_was_seen_and_what_to_add() {
        let total = json!({ "code": "total", "values": ["10", "90"] });
        let limit = json!({ "code": "50", "values": ["50"] });
        let moving = json!({ "code": "max", "values": ["3"], "more": true });
        for (seen, expected) in [
            (
                json!({ "lack": "equal", "operands": [limit, total], "file": "a.test.js" }),
                "`total` was 10 and 90, never 50: add a case to a.test.js",
            ),
            (
                json!({ "lack": "equal", "operands": [total, moving] }),
                "`total` never equalled `max` (`total` was 10 and 90; `max` was 3 and more): add a case in which it does",
            ),
            (
                json!({ "lack": "false", "code": "a > 5", "operands": [limit, limit] }),
                "`a > 5` was never false: add a case in which it is",
            ),
        ] {
            assert_eq!(explain("same-value", seen).unwrap(), expected);
        }
        let seen = json!({ "test": "ships", "file": "a.py", "original": "0", "mutated": "5" });
        assert_eq!(
            explain("unchecked", seen.clone()).unwrap(),
            "in \"ships\" (a.py) this gave 5 instead of 0, and no assertion noticed: add one there"
        );
        assert_eq!(explain("a reason of a later release", seen), None);
    }

    #[test]
    fn only_numbers_and_booleans_can_be_stored() {
        assert!(["-1.5e+21", "NaN", "True", "false"].iter().all(|it| Plain::of(it).is_some()));
        assert!(serde_json::from_value::<Seen>(json!({ "original": "hunter2" })).is_err());
    }
}
