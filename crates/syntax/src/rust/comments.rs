//! A file's comments, which lie in the gaps between its tokens, each with the construct after it.

use std::collections::HashMap;

use incisor_model::Span;
use proc_macro2::{TokenStream, TokenTree};

use super::parse;
use crate::ignore::Comment;

pub fn all(text: &str, tokens: TokenStream, constructs: &[Span]) -> Vec<Comment> {
    let mut ends = HashMap::new();
    for construct in constructs {
        let end = ends.entry(construct.start).or_insert(0);
        *end = construct.end.max(*end);
    }
    let mut spans = Vec::new();
    flatten(tokens, &mut spans);
    spans.push(Span::new(text.len() as u32, text.len() as u32));

    let mut comments = Vec::new();
    let mut at = parse::code_start(text);
    for token in spans {
        let subject = ends.get(&token.start).map(|&end| Span::new(token.start, end));
        while let Some(offset) = text.get(at..token.start as usize).and_then(|gap| gap.find('/')) {
            let start = at + offset;
            let (length, closer) = extent(&text[start..token.start as usize]);
            at = start + length;
            let content = Span::new(start as u32 + 2, (at - closer) as u32);
            comments.push(Comment { span: Span::new(start as u32, at as u32), content, subject });
        }
        at = at.max(token.end as usize);
    }
    comments
}

fn flatten(tokens: TokenStream, spans: &mut Vec<Span>) {
    for token in tokens {
        let whole = parse::span(token.span());
        // Every token that a doc comment turns into has the span of the whole comment.
        if spans.last().is_some_and(|last| whole.start < last.end) {
            continue;
        }
        match token {
            TokenTree::Group(group) => {
                spans.push(parse::span(group.span_open()));
                flatten(group.stream(), spans);
                spans.push(parse::span(group.span_close()));
            }
            _ => spans.push(whole),
        }
    }
}

/// The length of the comment that `rest` starts with, and of the mark that closes it.
fn extent(rest: &str) -> (usize, usize) {
    if rest.starts_with("//") {
        return (rest.find('\n').unwrap_or(rest.len()), 0);
    }
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < rest.len() {
        match &rest.as_bytes()[at..] {
            [b'/', b'*', ..] => (depth, at) = (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    (at, 2)
}
