//! Checks that a file parses, and says where its code is, for readers with a parser of their own.

use incisor_model::Span;

use crate::{Language, ParseError, component, js, nesting, python, rust};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// With JSX.
    JavaScript,
    TypeScript,
    Tsx,
    Python,
    Rust,
}

/// The whole text, or a component's script blocks. Nothing for a file of another kind.
pub fn code_blocks(path: &str, text: &str) -> Result<Vec<(Dialect, Span)>, ParseError> {
    let Some(language) = Language::of(path) else { return Ok(Vec::new()) };
    let whole = Span::new(0, text.len() as u32);
    let script = |span: Span, dialect| {
        js::parse::check_syntax(&text[span.range()], dialect)
            .map_err(|error| ParseError { offset: error.offset + span.start, ..error })?;
        Ok(match (dialect.is_typescript(), dialect.is_jsx()) {
            (false, _) => (Dialect::JavaScript, span),
            (true, false) => (Dialect::TypeScript, span),
            (true, true) => (Dialect::Tsx, span),
        })
    };
    nesting::with_room_for(text, || match language {
        Language::JavaScript | Language::TypeScript => {
            Ok(vec![script(whole, js::parse::dialect_of(path))?])
        }
        Language::Vue | Language::Svelte => {
            let blocks = component::blocks::find(language, text)?;
            blocks.iter().map(|block| script(block.span, block.dialect)).collect()
        }
        Language::Python => python::tree::parse(text).map(|_| vec![(Dialect::Python, whole)]),
        Language::Rust => rust::parse::file(text).map(|_| vec![(Dialect::Rust, whole)]),
    })
}

/// TypeScript that does the same at the same offsets, with nothing but names for types. `None` for
/// another language, and for text that does not parse.
pub fn with_plain_types(dialect: Dialect, text: &str) -> Option<String> {
    let like = match dialect {
        Dialect::TypeScript => ".ts",
        Dialect::Tsx => ".tsx",
        Dialect::JavaScript | Dialect::Python | Dialect::Rust => return None,
    };
    let blank = || js::plain_types::with_plain_types(text, js::parse::dialect_of(like));
    nesting::with_room_for(text, blank).ok()
}
