//! Reads just enough of a component's markup to tell where its elements and expressions are.

use incisor_model::Span;

use crate::ParseError;

/// The name given to Svelte's `{#if}`, `{#each}` and the like, which nest as elements do.
pub const LOGIC_BLOCK: &str = "#";

pub struct Tag<'a> {
    pub name: &'a str,
    pub attributes: Vec<Attribute<'a>>,
    pub closes_itself: bool,
}

#[derive(Default)]
pub struct Attribute<'a> {
    /// Empty for Svelte's `{...rest}` and `{name}`.
    pub name: &'a str,
    pub value: &'a str,
    pub quote: Option<char>,
    /// What stands between each pair of Svelte's braces.
    pub expressions: Vec<&'a str>,
}

impl<'a> Tag<'a> {
    /// Empty for an attribute without a value.
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|it| it.name == name).map(|it| it.value)
    }
}

pub enum Piece<'a> {
    Tag(Tag<'a>),
    /// What stands in the braces that open one of Svelte's logic blocks.
    Block(&'a str),
    Close(&'a str),
    /// What stands in Vue's `{{ }}`, or in any other braces of Svelte's.
    Braces(&'a str),
    /// With its marks.
    Comment(&'a str),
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

    /// Passes over text.
    pub fn next(&mut self, at_top: bool) -> Option<Piece<'a>> {
        loop {
            self.rest = &self.rest[self.rest.find(['<', '{'])?..];
            let from = self.rest;
            if self.eat("<!--") {
                self.rest = self.rest.split_once("-->")?.1;
                return Some(Piece::Comment(self.since(from)));
            } else if self.eat("</") {
                return Some(Piece::Close(self.word(">")));
            } else if self.eat("<") {
                if self.rest.starts_with(char::is_alphabetic)
                    && let Some(tag) = self.tag()
                {
                    return Some(Piece::Tag(tag));
                }
            } else if self.is_vue {
                let interpolation = self.rest.strip_prefix("{{").filter(|_| !at_top);
                let end = interpolation.and_then(|it| it.split_once("}}"));
                self.rest = end.map_or(&self.rest[1..], |(_, after)| after);
                if let Some((code, _)) = end {
                    return Some(Piece::Braces(code));
                }
            } else {
                return Some(self.braces());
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

    /// The place of a part of the text.
    pub fn span_of(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        Span::new(start as u32, (start + part.len()) as u32)
    }

    /// What has been read of `earlier`, which was once the rest.
    fn since(&self, earlier: &'a str) -> &'a str {
        &earlier[..earlier.len() - self.rest.len()]
    }

    pub fn offset(&self) -> u32 {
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

    /// `None` if the tag never ends.
    fn tag(&mut self) -> Option<Tag<'a>> {
        let mut tag = Tag { name: self.word("/>"), attributes: Vec::new(), closes_itself: false };
        // Svelte reads no expressions in the attributes of these.
        let has_expressions = !self.is_vue && !matches!(tag.name, "script" | "style");
        loop {
            self.rest = self.rest.trim_start();
            tag.closes_itself = self.eat("/>");
            if tag.closes_itself || self.eat(">") {
                return Some(tag);
            } else if self.rest.is_empty() {
                return None;
            } else if has_expressions && self.eat("{") {
                let expressions = vec![self.expression()];
                tag.attributes.push(Attribute { expressions, ..Attribute::default() });
            } else if !self.eat("/") {
                let name = self.word("=/>");
                self.rest = self.rest.trim_start();
                let value = self.eat("=").then(|| self.value(has_expressions));
                tag.attributes.push(Attribute { name, ..value.unwrap_or_default() });
            }
        }
    }

    fn value(&mut self, has_expressions: bool) -> Attribute<'a> {
        self.rest = self.rest.trim_start();
        let quote = ["\"", "'"].into_iter().find(|quote| self.eat(quote));
        let (from, mut expressions) = (self.rest, Vec::new());
        loop {
            let value = self.since(from);
            let has_ended = match quote {
                Some(quote) => self.eat(quote),
                None => {
                    self.rest.starts_with(|it: char| it.is_whitespace() || it == '>')
                        || self.rest.starts_with("/>")
                }
            };
            if has_ended || self.rest.is_empty() {
                let quote = quote.and_then(|it| it.chars().next());
                return Attribute { name: "", value, quote, expressions };
            }
            if self.bump() == Some('{') && has_expressions {
                expressions.push(self.expression());
            }
        }
    }

    /// One of Svelte's `{...}`.
    fn braces(&mut self) -> Piece<'a> {
        self.rest = self.rest[1..].trim_start();
        let is_comment = self.rest.starts_with("/*") || self.rest.starts_with("//");
        let closes = !is_comment && self.eat("/");
        match self.expression() {
            _ if closes => Piece::Close(LOGIC_BLOCK),
            code if code.starts_with('#') => Piece::Block(code),
            code => Piece::Braces(code),
        }
    }

    /// Moves past the brace that ends a JavaScript expression, and gives the text before it.
    fn expression(&mut self) -> &'a str {
        let from = self.rest;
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
                    self.rest =
                        self.rest.split_once("*/").map_or(&self.rest[self.rest.len()..], |it| it.1);
                }
                // Where an operand is due, a slash starts a pattern.
                ('}', '/') if "{([,;:=>&|?".contains(previous) => awaited.push('/'),
                _ => {}
            }
            if !next.is_whitespace() {
                previous = next;
            }
        }
        let read = self.since(from);
        read.strip_suffix('}').unwrap_or(read)
    }
}
