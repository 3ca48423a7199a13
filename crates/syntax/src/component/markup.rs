//! Reads just enough of a component's markup to tell where elements open and close.

use incisor_model::Span;

use crate::ParseError;

/// The name given to Svelte's `{#if}`, `{#each}` and the like, which nest as elements do.
const LOGIC_BLOCK: &str = "#";

pub struct Tag<'a> {
    pub name: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
}

impl<'a> Tag<'a> {
    /// Empty for an attribute without a value.
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|(it, _)| *it == name).map(|&(_, value)| value)
    }
}

pub enum Piece<'a> {
    Open(Tag<'a>),
    Close(&'a str),
}

pub struct Scanner<'a> {
    text: &'a str,
    rest: &'a str,
    is_vue: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, is_vue: bool) -> Self {
        Self { text, rest: text, is_vue }
    }

    /// Passes over text, comments, expressions and elements that close themselves.
    pub fn next(&mut self, at_top: bool) -> Option<Piece<'a>> {
        loop {
            self.rest = &self.rest[self.rest.find(['<', '{'])?..];
            if self.eat("<!--") {
                self.rest = self.rest.split_once("-->")?.1;
            } else if self.eat("</") {
                return Some(Piece::Close(self.word(">")));
            } else if self.eat("<") {
                if self.rest.starts_with(char::is_alphabetic)
                    && let Some(tag) = self.tag()
                {
                    return Some(Piece::Open(tag));
                }
            } else if self.is_vue {
                let interpolation = self.rest.strip_prefix("{{").filter(|_| !at_top);
                let end = interpolation.and_then(|it| it.split_once("}}"));
                self.rest = end.map_or(&self.rest[1..], |(_, after)| after);
            } else if let Some(piece) = self.braces() {
                return Some(piece);
            }
        }
    }

    /// The text up to the end tag of the element that was just opened.
    pub fn raw_text(&mut self, name: &str) -> Result<Span, ParseError> {
        let start = self.offset();
        let end_tag = format!("</{name}");
        let is_whole = |&(at, _): &(usize, &str)| {
            self.rest[at + end_tag.len()..].trim_start().starts_with('>')
        };
        let Some((length, _)) = self.rest.match_indices(&end_tag).find(is_whole) else {
            return Err(ParseError { offset: start, message: format!("<{name}> is never closed") });
        };
        self.rest = &self.rest[length + end_tag.len()..];
        Ok(Span::new(start, start + length as u32))
    }

    fn offset(&self) -> u32 {
        (self.text.len() - self.rest.len()) as u32
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn bump(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn word(&mut self, stops: &str) -> &'a str {
        let end = self.rest.find(|it: char| it.is_whitespace() || stops.contains(it));
        let word;
        (word, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        word
    }

    /// `None` if the tag closes itself, or never ends.
    fn tag(&mut self) -> Option<Tag<'a>> {
        let mut tag = Tag { name: self.word("/>"), attributes: Vec::new() };
        // Svelte reads no expressions in the attributes of these.
        let has_expressions = !self.is_vue && !matches!(tag.name, "script" | "style");
        loop {
            self.rest = self.rest.trim_start();
            if self.eat(">") {
                return Some(tag);
            } else if self.rest.is_empty() || self.eat("/>") {
                return None;
            } else if has_expressions && self.eat("{") {
                self.skip_expression();
            } else if !self.eat("/") {
                let name = self.word("=/>");
                self.rest = self.rest.trim_start();
                let value = if self.eat("=") { self.value(has_expressions) } else { "" };
                tag.attributes.push((name, value));
            }
        }
    }

    fn value(&mut self, has_expressions: bool) -> &'a str {
        self.rest = self.rest.trim_start();
        let quote = ["\"", "'"].into_iter().find(|quote| self.eat(quote));
        let from = self.rest;
        loop {
            let value = &from[..from.len() - self.rest.len()];
            let has_ended = match quote {
                Some(quote) => self.eat(quote),
                None => {
                    self.rest.starts_with(|it: char| it.is_whitespace() || it == '>')
                        || self.rest.starts_with("/>")
                }
            };
            if has_ended || self.rest.is_empty() {
                return value;
            }
            if self.bump() == Some('{') && has_expressions {
                self.skip_expression();
            }
        }
    }

    /// One of Svelte's `{...}`.
    fn braces(&mut self) -> Option<Piece<'a>> {
        self.rest = self.rest[1..].trim_start();
        let is_comment = self.rest.starts_with("/*") || self.rest.starts_with("//");
        let piece = if self.eat("#") {
            Some(Piece::Open(Tag { name: LOGIC_BLOCK, attributes: Vec::new() }))
        } else {
            (!is_comment && self.eat("/")).then_some(Piece::Close(LOGIC_BLOCK))
        };
        self.skip_expression();
        piece
    }

    /// Moves past the brace that ends a JavaScript expression.
    fn skip_expression(&mut self) {
        let mut awaited = vec!['}'];
        let mut previous = '{';
        while let (Some(&end), Some(next)) = (awaited.last(), self.rest.chars().next()) {
            self.bump();
            match (end, next) {
                _ if next == end => drop(awaited.pop()),
                (_, '\\') => drop(self.bump()),
                ('`', '$') if self.eat("{") => awaited.push('}'),
                ('/', '[') => awaited.push(']'),
                ('}', '{') => awaited.push('}'),
                ('}', '"' | '\'' | '`') => awaited.push(next),
                ('}', '/') if self.eat("/") => awaited.push('\n'),
                ('}', '/') if self.eat("*") => {
                    self.rest = self.rest.split_once("*/").map_or("", |(_, after)| after);
                }
                // Where an operand is due, a slash starts a pattern.
                ('}', '/') if "{([,;:=>&|?".contains(previous) => awaited.push('/'),
                _ => {}
            }
            if !next.is_whitespace() {
                previous = next;
            }
        }
    }
}
