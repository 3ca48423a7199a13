//! A TOML table that knows where its entries are, and which keys it may have.

use std::path::Path;

use incisor_model::{Error, LineIndex, Position, Result};
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::keys::{Key, Section, Shape};

#[derive(Clone, Copy)]
struct Source<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Source<'_> {
    fn at(self, offset: usize, error: Error) -> Error {
        let offset = self.text.floor_char_boundary(offset) as u32;
        let Position { line, column } = LineIndex::new(self.text).position(offset);
        let message = format!("{}:{line}:{column}: {}", self.path.display(), error.message);
        Error { message, ..error }
    }
}

pub struct Table<'a> {
    source: Source<'a>,
    /// `None` at the top of the file.
    name: Option<String>,
    /// Where its header is.
    offset: usize,
    entries: DeTable<'a>,
    section: &'static Section,
}

impl<'a> Table<'a> {
    pub fn parse(path: &'a Path, text: &'a str, section: &'static Section) -> Result<Self> {
        let source = Source { path, text };
        let entries = DeTable::parse(text).map_err(|error| {
            let remedy = "Correct the TOML. Text needs quotes: single ones if it has a backslash.";
            let offset = error.span().map_or(0, |span| span.start);
            source.at(offset, Error::input(error.message(), remedy))
        })?;
        Ok(Self { source, name: None, offset: 0, entries: entries.into_inner(), section })
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    /// An absent table reads as an empty one.
    pub fn table(&self, key: &str) -> Result<Self> {
        let entries = match self.entry(key).map(Spanned::into_inner) {
            None => DeTable::new(),
            Some(DeValue::Table(entries)) => entries,
            Some(_) => {
                let remedy = format!("Write [{key}] on a line of its own, with its keys below.");
                return Err(
                    self.blame(key, Error::input(format!("`{key}` is not a table"), remedy))
                );
            }
        };
        Ok(self.child(key, self.entries.get(key).map_or(0, |value| value.span().start), entries))
    }

    /// The tables written as `[[key]]`.
    pub fn tables(&self, key: &str) -> Result<Vec<Self>> {
        let Some(value) = self.entry(key) else { return Ok(Vec::new()) };
        let child = |item: &Spanned<DeValue<'a>>| {
            Some(self.child(key, item.span().start, item.get_ref().as_table()?.clone()))
        };
        value.get_ref().as_array().and_then(|items| items.iter().map(child).collect()).ok_or_else(
            || {
                let remedy = format!("Start each one with [[{key}]], in double brackets.");
                self.blame(key, Error::input(format!("`{key}` is not a list of tables"), remedy))
            },
        )
    }

    pub fn required<T>(&self, key: &str, value: Option<T>) -> Result<T> {
        value.ok_or_else(|| {
            let message =
                format!("this [{}] has no `{key}`", self.name.as_deref().unwrap_or_default());
            self.source
                .at(self.offset, Error::input(message, format!("Add a line: {key} = \"...\"")))
        })
    }

    fn child(&self, key: &str, offset: usize, entries: DeTable<'a>) -> Self {
        let (Shape::Table(section) | Shape::Tables(section)) = self.declared(key).shape else {
            unreachable!("`{key}` is not declared as a table in keys.rs");
        };
        let name = self.name.as_ref().map_or(key.to_owned(), |outer| format!("{outer}.{key}"));
        Self { source: self.source, name: Some(name), offset, entries, section }
    }

    /// `check` vets and converts the value.
    pub fn value<T: DeserializeOwned, U>(
        &self,
        key: &str,
        check: impl Fn(T) -> Result<U>,
    ) -> Result<Option<U>> {
        self.entry(key).map(|value| self.convert(key, value, &check)).transpose()
    }

    /// Like [`Self::value`], for each item. A lone value is a list of one.
    pub fn list<T: DeserializeOwned, U>(
        &self,
        key: &str,
        check: impl Fn(T) -> Result<U>,
    ) -> Result<Vec<U>> {
        let Some(value) = self.entry(key) else { return Ok(Vec::new()) };
        let items = value.get_ref().as_array().map_or(std::slice::from_ref(&value), |items| items);
        items.iter().map(|item| self.convert(key, item.clone(), &check)).collect()
    }

    /// Places an error at the value of `key`.
    pub fn blame(&self, key: &str, error: Error) -> Error {
        self.source.at(self.entries.get(key).map_or(0, |value| value.span().start), error)
    }

    /// Rejects the first key that is not declared.
    pub fn finish(&self) -> Result<()> {
        let known: Vec<_> = self.section.keys().map(|key| key.name).collect();
        let unknown = self.entries.keys().filter(|key| !known.contains(&&**key.get_ref()));
        let Some(key) = unknown.min_by_key(|key| key.span().start) else { return Ok(()) };
        let place =
            self.name.as_ref().map_or("at the top level".to_owned(), |name| format!("in [{name}]"));
        let message = format!("unknown key `{}` {place}", key.get_ref());
        let error = Error::input(message, suggest(key.get_ref(), &known));
        Err(self.source.at(key.span().start, error))
    }

    fn declared(&self, name: &str) -> &'static Key {
        let key = self.section.keys().find(|key| key.name == name);
        key.unwrap_or_else(|| unreachable!("`{name}` is not declared in keys.rs"))
    }

    fn entry(&self, key: &str) -> Option<Spanned<DeValue<'a>>> {
        self.entries.get(self.declared(key).name).cloned()
    }

    fn convert<T: DeserializeOwned, U>(
        &self,
        key: &str,
        value: Spanned<DeValue<'a>>,
        check: impl Fn(T) -> Result<U>,
    ) -> Result<U> {
        let (offset, found) = (value.span().start, value.get_ref().type_str());
        let wrong_type = |_| {
            let message = format!("`{key}` cannot take this {found}");
            Error::input(
                message,
                format!("Write it like this: {key} = {}", self.declared(key).example),
            )
        };
        let typed = T::deserialize(ValueDeserializer::from(value)).map_err(wrong_type);
        typed.and_then(check).map_err(|error| self.source.at(offset, error))
    }
}

/// The one of `names` that `given` spells, in any letter case.
pub fn one_of(what: &str, given: &str, names: &[&str]) -> Result<usize> {
    let found = names.iter().position(|name| name.eq_ignore_ascii_case(given.trim()));
    found.ok_or_else(|| Error::input(format!("unknown {what} `{given}`"), suggest(given, names)))
}

fn suggest(given: &str, names: &[&str]) -> String {
    const CLOSE_ENOUGH: f64 = 0.7;
    let given = given.to_lowercase();
    let scored =
        names.iter().map(|name| (strsim::jaro_winkler(&given, &name.to_lowercase()), name));
    match scored.rev().max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness > CLOSE_ENOUGH => format!("Did you mean `{name}`?"),
        _ => format!("The choices are: {}.", names.join(", ")),
    }
}
