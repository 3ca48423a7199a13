//! One rule of a detector: what it matches, and which files are worth its while.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use ast_grep_config::{RuleConfig, SerializableRuleConfig};
use ast_grep_language::SupportLang;
use incisor_model::Globs;
use incisor_model::{Error, Finding, LineIndex, Result, Severity};
use incisor_syntax::Dialect;
use regex::{Regex, RegexBuilder};
use serde_json::{Map, Value};

use super::Utils;
use super::grammar::{PerDialect, dialects, grammar, invalid};
use crate::About;
use crate::definition::texts;

pub struct Rule {
    /// The file, line and column of its definition.
    place: String,
    id: Option<String>,
    severity: Option<Severity>,
    note: Option<String>,
    files: Option<Globs>,
    ignores: Option<Globs>,
    /// A file is searched only if each of these matches its text in lower case.
    needs: Vec<(String, OnceLock<Result<Regex>>)>,
    /// If set, only code within this many lines of a match of the first of `needs` is tried.
    near: Option<u32>,
    pub body: Body,
}

pub enum Body {
    Text { regex: Regex, message: String },
    Tree(Box<Tree>),
}

pub struct Tree {
    /// As ast-grep reads it, but for the language.
    config: Map<String, Value>,
    dialects: Vec<Dialect>,
    utils: Arc<Utils>,
    compiled: PerDialect<RuleConfig<SupportLang>>,
}

impl Rule {
    pub fn new(value: &Value, place: String, utils: &Arc<Utils>) -> Result<Self> {
        Self::read(value, &place, utils)
            .map_err(|error| Error { message: format!("{place}: {}", error.message), ..error })
    }

    fn read(value: &Value, place: &str, utils: &Arc<Utils>) -> Result<Self> {
        let wrong = |what: &str| {
            Error::input(
                what,
                "A rule has a `message`, and a `regex` or else `language` and `rule`.",
            )
        };
        let mut keys = value.as_object().ok_or_else(|| wrong("this is not a rule"))?.clone();
        let text = |key: &str| value[key].as_str().map(|it| it.trim().to_owned());
        let mut list = |key| keys.remove(key).map(|it| texts(key, &it)).transpose();
        let files = list("files")?.map(|it| Globs::new(&it)).transpose()?;
        let ignores = list("ignores")?.map(|it| Globs::new(&it)).transpose()?;
        let mut needs = list("needs")?.unwrap_or_default();
        let near = keys.remove("near").map(serde_json::from_value).transpose();
        let near =
            near.map_err(|_| Error::input("`near` is no number", "Give a number of lines."))?;
        let severity = keys.remove("severity").map(serde_json::from_value).transpose();
        let severity = severity.map_err(|it| Error::input(it.to_string(), "Use one of those."))?;
        let message = text("message").ok_or_else(|| wrong("the rule has no `message`"))?;

        let body = match (keys.remove("regex"), keys.remove("language")) {
            (Some(Value::String(pattern)), None) => {
                if let Some(key) =
                    keys.keys().find(|it| !["id", "message", "note"].contains(&it.as_str()))
                {
                    return Err(wrong(&format!("a `regex` rule has no key `{key}`")));
                }
                Body::Text { regex: regex(&pattern)?, message }
            }
            (None, Some(language)) => {
                needs.extend(value["rule"]["pattern"].as_str().and_then(longest_name));
                let (dialects, utils) = (dialects(&language)?, Arc::clone(utils));
                Body::Tree(Box::new(Tree {
                    config: keys,
                    dialects,
                    utils,
                    compiled: PerDialect::new(),
                }))
            }
            _ => return Err(wrong("the rule needs either a `regex` or a `language`")),
        };
        let needs = needs.into_iter().map(|it| (it, OnceLock::new())).collect();
        Ok(Self {
            place: place.into(),
            id: text("id"),
            severity,
            note: text("note"),
            files,
            ignores,
            needs,
            near,
            body,
        })
    }

    /// None for a regular expression.
    pub fn dialects(&self) -> impl Iterator<Item = Dialect> {
        let dialects = match &self.body {
            Body::Tree(tree) => &tree.dialects[..],
            Body::Text { .. } => &[],
        };
        dialects.iter().copied()
    }

    pub fn check(&self) -> Result<()> {
        for (pattern, _) in &self.needs {
            regex(pattern).map_err(|error| self.blame(error))?;
            let mut pieces = pattern.split('\\').enumerate();
            if pieces.any(|(at, it)| it.chars().skip(at.min(1)).any(char::is_uppercase)) {
                let message =
                    format!("`{pattern}` can never match: `needs` sees the file in lower case");
                return Err(self.blame(Error::input(message, "Write it in lower case.")));
            }
        }
        self.dialects().try_for_each(|dialect| self.compiled(dialect).map(drop))
    }

    pub fn applies_to(&self, path: &str) -> bool {
        self.files.as_ref().is_none_or(|it| it.is_match(path))
            && !self.ignores.as_ref().is_some_and(|it| it.is_match(path))
    }

    /// `lowered` is text in lower case.
    pub fn may_match(&self, lowered: &str) -> Result<bool> {
        for (pattern, compiled) in &self.needs {
            let compiled = compiled.get_or_init(|| regex(pattern)).as_ref();
            if !compiled.map_err(|error| self.blame(error.clone()))?.is_match(lowered) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The ranges of lines, in order, in which a match may start. `may_match` comes first.
    pub fn reach(&self, lowered: &str, lines: &LineIndex) -> Vec<RangeInclusive<u32>> {
        let first = self.needs.first().and_then(|(_, it)| it.get()?.as_ref().ok());
        let Some((first, near)) = first.zip(self.near) else { return vec![0..=u32::MAX] };
        let around = |line: u32| line.saturating_sub(near)..=line.saturating_add(near);
        first.find_iter(lowered).map(|it| around(lines.line_of(it.start() as u32))).collect()
    }

    /// `None` if it is not written for this dialect.
    pub fn compiled(&self, dialect: Dialect) -> Result<Option<&RuleConfig<SupportLang>>> {
        let Body::Tree(tree) = &self.body else { return Ok(None) };
        let compile = || {
            let mut keys = tree.config.clone();
            keys.insert("language".into(), grammar(dialect).to_string().into());
            let config: SerializableRuleConfig<SupportLang> =
                serde_json::from_value(keys.into()).map_err(|it| invalid(&self.place, &it))?;
            RuleConfig::try_from(config, tree.utils.of(dialect)?)
                .map_err(|it| invalid(&self.place, &it))
        };
        if !tree.dialects.contains(&dialect) {
            return Ok(None);
        }
        match tree.compiled.get(dialect, compile) {
            // Some TypeScript, such as `<T>value`, cannot occur in TSX.
            Err(_)
                if dialect == Dialect::Tsx
                    && matches!(self.compiled(Dialect::TypeScript), Ok(Some(_))) =>
            {
                Ok(None)
            }
            compiled => compiled.map(Some),
        }
    }

    pub fn finding(&self, about: &About, path: &str, lines: (u32, u32), text: &str) -> Finding {
        const LONGEST: usize = 300;
        let words = text[..text.floor_char_boundary(LONGEST)].split_whitespace();
        let usual = about.finding(path, lines.0, words.collect::<Vec<_>>().join(" "));
        Finding {
            severity: self.severity.unwrap_or(usual.severity),
            resolution: self.note.clone().unwrap_or(usual.resolution),
            end_line: Some(lines.1).filter(|&last| last > lines.0),
            subject: self.id.clone(),
            ..usual
        }
    }

    fn blame(&self, error: Error) -> Error {
        Error { message: format!("{}: {}", self.place, error.message), ..error }
    }
}

fn regex(pattern: &str) -> Result<Regex> {
    RegexBuilder::new(pattern).multi_line(true).build().map_err(|error| {
        let remedy = "Correct it. There is no look-around, and there are no back-references.";
        Error::input(format!("the regular expression is invalid: {error}"), remedy)
    })
}

/// A name that a pattern spells out, and that all code which it matches therefore holds.
fn longest_name(pattern: &str) -> Option<String> {
    let words = pattern.split(|it: char| !(it.is_alphanumeric() || "_$".contains(it)));
    let names = words.filter(|it| it.is_ascii() && !it.contains('$'));
    let has_comment = ["//", "/*", "#"].iter().any(|it| pattern.contains(it));
    names.max_by_key(|it| it.len()).filter(|_| !has_comment).map(str::to_ascii_lowercase)
}
