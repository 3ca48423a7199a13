//! A file's comments, and mutmut's `# pragma: no mutate` among them.

use std::ops::RangeInclusive;

use incisor_model::{LineIndex, Span};
use ruff_python_ast::token::TokenKind;

use super::tree::{Tree, span_of};
use crate::ignore::Comment;

fn spans<'a>(tree: &Tree<'a>) -> impl Iterator<Item = Span> + use<'a> {
    tree.tokens.iter().filter(|token| token.kind() == TokenKind::Comment).map(span_of)
}

/// One token may hold several comments, as in `# noqa  # incisor: ignore`.
pub fn all(tree: &Tree) -> Vec<Comment> {
    let describe = |span: Span| {
        let marks = tree.text[span.range()].match_indices('#');
        let subject = subject(tree, span);
        marks.map(move |(at, _)| Comment {
            span,
            content: Span::new(span.start + at as u32 + 1, span.end),
            subject,
        })
    };
    spans(tree).flat_map(describe).collect()
}

/// The largest construct that starts right after the comment.
fn subject(tree: &Tree, comment: Span) -> Option<Span> {
    let next = span_of(tree.words(comment.end, u32::MAX).next()?);
    let starting = tree.innermost(next).lineage().filter(|node| node.at != 0);
    starting.map(|node| node.span()).take_while(|span| span.start == next.start).last()
}

pub struct Pragmas<'a> {
    lines: LineIndex<'a>,
    covered: Vec<RangeInclusive<u32>>,
}

impl<'a> Pragmas<'a> {
    pub fn new(tree: &'a Tree<'a>) -> Self {
        let lines = LineIndex::new(tree.text);
        let (mut covered, mut started) = (Vec::new(), None);
        for span in spans(tree) {
            let pragma = tree.text[span.range()].split_once("pragma:");
            let Some((_, rest)) = pragma.and_then(|(_, it)| it.split_once("no mutate")) else {
                continue;
            };
            let line = lines.line_of(span.start);
            match rest.split(|it: char| !it.is_alphabetic()).find(|word| !word.is_empty()) {
                Some("start") => started = started.or(Some(line)),
                Some("end") => covered.extend(started.take().map(|first| first..=line)),
                Some("block") => covered.push(line..=lines.line_of(block_end(tree, span))),
                _ => covered.push(line..=line),
            }
        }
        covered.extend(started.map(|first| first..=u32::MAX));
        Self { lines, covered }
    }

    pub fn reason(&self, offset: u32) -> Option<String> {
        let line = self.lines.line_of(offset);
        let is_covered = self.covered.iter().any(|lines| lines.contains(&line));
        is_covered.then(|| "Ignored by `# pragma: no mutate`".into())
    }
}

/// After a header, the comment is about that header's block; on its own line, the block it is in.
fn block_end(tree: &Tree, comment: Span) -> u32 {
    let holder = tree.innermost(comment);
    if holder.at == 0 && !tree.opens_line(comment.start) { comment.end } else { holder.span().end }
}
