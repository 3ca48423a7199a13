//! What the test files share.

use incisor_model::{LineIndex, Mutation};
use incisor_syntax::{Instrumented, instrument};
use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;

const RUNTIME: &str = "function __incisor(id) { return __ask(id); }";

/// Each switch is the position of its mutation.
pub fn switch_all(path: &str, text: &str, mutations: &[Mutation]) -> Instrumented {
    instrument(path, text, &(0..).zip(mutations).collect::<Vec<_>>(), RUNTIME).unwrap()
}

pub fn describe(text: &str, mutation: &Mutation) -> String {
    let Mutation { span, replacement, operator, item, ignored } = mutation;
    let line = LineIndex::new(text).line_of(span.start);
    let one_line = |code: &str| code.split_whitespace().collect::<Vec<_>>().join(" ");
    let (old, new) = (one_line(&text[span.range()]), one_line(replacement));
    let item = if item.is_empty() { String::new() } else { format!(" in {item}") };
    let ignored = ignored.as_ref().map(|reason| format!(" [{reason}]")).unwrap_or_default();
    format!("{line} {operator}{item}: «{old}» to «{new}»{ignored}")
}

pub fn is_valid(dialect: SourceType, text: &str) -> bool {
    let allocator = Allocator::default();
    let options = ParseOptions { parse_regular_expression: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, text, dialect).with_options(options).parse();
    let checker = SemanticBuilder::new().with_check_syntax_error(true);
    !parsed.diagnostics.has_errors() && !checker.build(&parsed.program).diagnostics.has_errors()
}
