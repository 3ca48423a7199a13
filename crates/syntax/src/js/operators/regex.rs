//! Regex: drops an anchor or a quantifier, or negates a class or a lookaround.

use incisor_model::Span;
use oxc_allocator::Allocator;
use oxc_ast::AstKind as K;
use oxc_regular_expression::ast::{BoundaryAssertionKind, Pattern};
use oxc_regular_expression::visit::{RegExpAstKind, Visit};
use oxc_regular_expression::{ConstructorParser, LiteralParser, Options};

use super::Change;
use crate::js::tree::{Node, span_of};

/// Each mutant is a copy of the pattern, and is parsed again. Past this many bytes of copies, or the
/// fewest mutants if that is more, they are spread evenly over the pattern.
const MOST_BYTES: usize = 256 << 10;
const FEWEST_MUTANTS: usize = 16;

pub fn propose(node: Node) -> Vec<Change> {
    let replacements = match (node.kind(), node.parent().kind()) {
        (K::RegExpLiteral(_), _) => of_literal(node.text()),
        (K::StringLiteral(_), K::NewExpression(new))
            if node.is_first_argument() && new.callee.is_specific_id("RegExp") =>
        {
            let flags = new.arguments.get(1).map(|flags| node.tree.slice(span_of(flags)));
            of_string(node.text(), flags.filter(|flags| flags.starts_with(['"', '\''])))
        }
        _ => vec![],
    };
    replacements.into_iter().map(|replacement| Change { span: node.span(), replacement }).collect()
}

fn of_literal(literal: &str) -> Vec<String> {
    let Some((source, flags)) = literal[1..].rsplit_once('/') else { return vec![] };
    let patterns = variants(source, false, |allocator, source| {
        LiteralParser::new(allocator, source, Some(flags), Options::default()).parse().ok()
    });
    // Two slashes alone would start a comment.
    let write = |it: &String| format!("/{}/{flags}", if it.is_empty() { "(?:)" } else { it });
    patterns.iter().map(write).collect()
}

fn of_string(literal: &str, flags: Option<&str>) -> Vec<String> {
    variants(literal, true, |allocator, source| {
        let flags = flags.map(|flags| allocator.alloc_str(flags));
        ConstructorParser::new(allocator, source, flags, Options::default()).parse().ok()
    })
}

/// The changed forms of `source` that are still valid patterns.
fn variants(
    source: &str,
    is_string: bool,
    parse: impl for<'a> Fn(&'a Allocator, &'a str) -> Option<Pattern<'a>>,
) -> Vec<String> {
    let mut finder = Finder { source, is_string, edits: Vec::new() };
    if let Some(pattern) = parse(&Allocator::default(), source) {
        finder.visit_pattern(&pattern);
    }
    let most = (MOST_BYTES / source.len().max(1)).max(FEWEST_MUTANTS);
    let chosen = finder.edits.iter().step_by(finder.edits.len().div_ceil(most).max(1));
    let variants = chosen.map(|(span, new)| span.splice(source, new));
    variants.filter(|variant| parse(&Allocator::default(), variant).is_some()).collect()
}

struct Finder<'s> {
    source: &'s str,
    /// Whether `source` is a string literal, with its quotes and doubled backslashes.
    is_string: bool,
    edits: Vec<(Span, &'static str)>,
}

impl Finder<'_> {
    /// Rewrites the opening of `span`, by the first pair that matches it.
    fn swap_opening(&mut self, span: Span, pairs: &[(&str, &'static str)]) {
        let Some(text) = self.source.get(span.range()) else { return };
        // In a string, the backslash of an escape is doubled.
        let body = text.trim_start_matches('\\');
        if let Some((old, new)) = pairs.iter().find(|(old, _)| body.starts_with(old)) {
            let start = span.end - body.len() as u32;
            self.replace(Span::new(start, start + old.len() as u32), new);
        }
    }

    fn replace(&mut self, span: Span, new: &'static str) {
        if self.source.get(span.range()).is_some() {
            self.edits.push((span, new));
        }
    }
}

impl<'a> Visit<'a> for Finder<'_> {
    fn enter_node(&mut self, kind: RegExpAstKind<'a>) {
        use BoundaryAssertionKind::{End, Start};
        match kind {
            RegExpAstKind::BoundaryAssertion(it) if matches!(it.kind, Start | End) => {
                self.replace(span_of(&it.span), "");
            }
            RegExpAstKind::Quantifier(it) => {
                self.replace(Span::new(span_of(&it.body).end, it.span.end), "");
            }
            RegExpAstKind::CharacterClass(it) => {
                // A caret that comes to stand first must be escaped, or it negates again.
                let caret = if self.is_string { r"[\\^" } else { r"[\^" };
                self.swap_opening(span_of(&it.span), &[("[^^", caret), ("[^", "["), ("[", "[^")]);
            }
            RegExpAstKind::CharacterClassEscape(it) => self.swap_opening(
                span_of(&it.span),
                &[("d", "D"), ("D", "d"), ("s", "S"), ("S", "s"), ("w", "W"), ("W", "w")],
            ),
            RegExpAstKind::UnicodePropertyEscape(it) => {
                self.swap_opening(span_of(&it.span), &[("p", "P"), ("P", "p")]);
            }
            RegExpAstKind::LookAroundAssertion(it) => self.swap_opening(
                span_of(&it.span),
                &[("(?=", "(?!"), ("(?!", "(?="), ("(?<=", "(?<!"), ("(?<!", "(?<=")],
            ),
            _ => {}
        }
    }
}
