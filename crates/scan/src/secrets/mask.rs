//! Keeps the secrets that a scan finds out of source text that is shown.

use std::sync::LazyLock;

use incisor_model::Finding;
use regex::Regex;

use super::detector::RULES;
use super::place::Place;
use super::search::{Kind, find};

/// A literal, and what shows that it is a key of a map or the name of a variable.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"("[^"\n]*"|'[^'\n]*'|`[^`\n]*`)([:\]]?)"#).expect("the tests compile it")
});

/// The secrets of one file, the longest first.
pub struct Mask(Vec<String>);

impl Mask {
    pub fn new<'f>(path: &str, text: &str, findings: impl Iterator<Item = &'f Finding>) -> Self {
        let mut secrets: Vec<&str> = Vec::new();
        for found in find(text, Place::of(path, false)) {
            let value = &text[found.value];
            match found.kind {
                Kind::PrivateKey => {
                    let pieces =
                        value.split(|it: char| !it.is_ascii_alphanumeric() && !"+/".contains(it));
                    secrets.extend(pieces.filter(|piece| piece.len() >= 16));
                }
                _ => secrets.push(value),
            }
        }
        for finding in findings.filter(|it| it.file == path && RULES.contains(&&*it.id)) {
            let lines = finding.line..=finding.end_line.unwrap_or(finding.line);
            for (_, line) in (1..).zip(text.lines()).filter(|(at, _)| lines.contains(at)) {
                secrets.extend(values(line));
                // A default may be a constant that is declared elsewhere in the file.
                let constants = line.split(|it: char| !it.is_alphanumeric() && it != '_');
                for name in constants.filter(|name| !name.is_empty()) {
                    let declared = text.lines().filter_map(|line| line.split_once('='));
                    let own =
                        declared.filter(|(left, _)| left.split([' ', ':']).any(|it| it == name));
                    let is_literal =
                        |right: &&str| right.trim_start().starts_with(['"', '\'', '`']);
                    secrets.extend(own.map(|(_, right)| right).filter(is_literal).flat_map(values));
                }
            }
        }
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self(secrets.into_iter().map(String::from).collect())
    }

    /// Lines and columns stay as they are.
    pub fn apply(&self, text: &mut String) {
        for secret in &self.0 {
            if text.contains(secret) {
                let star = |it: char| if "\"'`".contains(it) { it } else { '*' };
                *text = text.replace(secret, &secret.chars().map(star).collect::<String>());
            }
        }
    }
}

/// With their quotes, so that a short one is not hidden inside other words.
fn values(line: &str) -> impl Iterator<Item = &str> {
    let literals = LITERAL.captures_iter(line).filter(|parts| parts[2].is_empty());
    let is_name = |literal: &str| {
        literal.contains('_')
            && literal.chars().all(|it| it.is_ascii_uppercase() || "_\"'".contains(it))
    };
    literals.filter_map(|parts| Some(parts.get(1)?.as_str())).filter(move |it| !is_name(it))
}
