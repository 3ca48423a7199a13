//! The same terms in the text of SQL. A term is made always true, so its parameters stay bound.

use super::queries::restriction;
use super::{Finding, SCOPE};
use crate::common::tree::{Node, Shape};
use crate::security::concern::Words;
use crate::security::splice::{part, quote};

const COMPARISONS: [&str; 8] = [">=", "<=", "=", ">", "<", "is not ", "is ", "in "];
const AFTER_A_TERM: &str = "and, or, order, group, limit, returning, for, union, having";

pub fn propose(node: Node) -> Vec<Finding> {
    let Some(span) = node.if_is(Shape::Text).and_then(Node::content_span) else { return vec![] };
    let text = &node.tree.text[span.range()];
    let sql = text.to_ascii_lowercase();
    let is_query = Words::of(&sql).starts_with("select, update, delete, with, where, and");
    let Some(filter) = sql.find("where").or(sql.find("and ")).filter(|_| is_query) else {
        return vec![];
    };
    let openings = ["where", "and"].into_iter().flat_map(|word| sql.match_indices(word));
    let terms = openings.filter(|&(at, _)| at >= filter).filter_map(|(at, word)| {
        let rest = sql[at + word.len()..].strip_prefix(char::is_whitespace)?.trim_start();
        let start = sql.len() - rest.len();
        let column = rest.find(|it: char| !(it.is_alphanumeric() || "_.".contains(it)))?;
        let concern = restriction(&text[start..start + column])?;
        let end = sql.len() - after_comparison(&rest[column..])?.len();
        let term = &text[start..end];
        let change = (part(span, start, end), format!("({term} OR 1=1)"));
        Some(Finding::broken(SCOPE, change, &format!("the query's term {}", quote(term)), concern))
    });
    terms.collect()
}

/// What follows an operator and one value, if the term ends there.
fn after_comparison(sql: &str) -> Option<&str> {
    let value = COMPARISONS.iter().find_map(|it| sql.trim_start().strip_prefix(it))?.trim_start();
    let mut depth = 0;
    let ends = |it: char| {
        depth += i32::from("({".contains(it)) - i32::from(")}".contains(it));
        depth < 0 || (depth == 0 && (it.is_whitespace() || ";\"'\\".contains(it)))
    };
    let (value, rest) = value.split_at(value.find(ends).unwrap_or(value.len()));
    let next = rest.trim_start();
    let is_complete = next.is_empty()
        || next.starts_with([';', ')', '"', '\'', '\\'])
        || (next.starts_with(char::is_alphabetic) && Words::of(next).starts_with(AFTER_A_TERM));
    (!value.is_empty() && is_complete).then_some(rest)
}
