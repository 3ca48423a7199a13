//! Parses a file so that the offsets of its nodes are offsets into its text.

use incisor_model::Span;
use proc_macro2::TokenStream;
use syn::spanned::Spanned;

use crate::ParseError;

pub fn file(text: &str) -> Result<(TokenStream, syn::File), ParseError> {
    let start = code_start(text);
    let blanked = " ".repeat(start) + &text[start..];
    let tokens = blanked.parse::<TokenStream>().map_err(|error| ParseError {
        offset: span(error.span()).start,
        message: "a bracket, string or comment is not closed, or a character is out of place"
            .into(),
    })?;
    let file = syn::parse2(tokens.clone()).map_err(|error| ParseError {
        // An error at the end of the input has no place of its own.
        offset: Some(span(error.span()))
            .filter(|it| it.end > 0)
            .map_or(text.len() as u32, |it| it.start),
        message: error.to_string(),
    })?;
    Ok((tokens, file))
}

/// After a byte order mark and a shebang.
pub fn code_start(text: &str) -> usize {
    let code = text.strip_prefix('\u{feff}').unwrap_or(text);
    match code.strip_prefix("#!") {
        Some(rest) if !rest.trim_start().starts_with('[') => text.find('\n').unwrap_or(text.len()),
        _ => text.len() - code.len(),
    }
}

pub fn span(tokens: proc_macro2::Span) -> Span {
    let range = tokens.byte_range();
    Span::new(range.start as u32, range.end as u32)
}

pub fn span_of(node: &impl Spanned) -> Span {
    span(node.span())
}

/// From the first statement to the last.
pub fn statements_of(block: &syn::Block) -> Option<Span> {
    Some(Span::new(span_of(block.stmts.first()?).start, span_of(block.stmts.last()?).end))
}

pub fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

/// Whether it is one of the standard macros that write text, which declare no names.
pub fn is_output(call: &syn::Macro) -> bool {
    matches!(last_name(&call.path).as_str(), "print" | "println" | "write" | "writeln")
}

/// Whether a condition binds names, so that it cannot be treated as a `bool`.
pub fn binds(condition: &syn::Expr) -> bool {
    match condition {
        syn::Expr::Let(_) => true,
        syn::Expr::Binary(it) => binds(&it.left) || binds(&it.right),
        _ => false,
    }
}
