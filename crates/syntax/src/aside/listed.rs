//! Finds the calls that the user has listed under `ignore-calls`.

use incisor_model::Span;

use super::with_its_statement;
use crate::common::tree::{Node, Shape, Tree};

pub fn regions(tree: &Tree) -> Vec<Span> {
    let patterns = &tree.options.ignored_calls;
    if patterns.is_empty() {
        return Vec::new();
    }
    let is_listed = |call: Node| {
        let path = call.path();
        let starts = [0].into_iter().chain(path.match_indices('.').map(|(at, _)| at + 1));
        starts.into_iter().any(|at| patterns.iter().any(|it| matches(it, &path[at..])))
    };
    // In `load(a).track(b)`, the first call is not the second one's to take along.
    let is_other_code = |it: Node| match it.shape() {
        Shape::Call => !is_listed(it),
        shape => !matches!(shape, Shape::Name | Shape::Member),
    };
    let region = |call: Node| {
        let mut links = std::iter::successors(call.child(0), |it| it.child(0));
        match call.receiver().filter(|_| links.any(is_other_code)) {
            Some(receiver) => Span::new(receiver.span().end, call.core().end),
            None => with_its_statement(call),
        }
    };
    tree.root().subtree().filter(|&it| it.is(Shape::Call) && is_listed(it)).map(region).collect()
}

/// A `*` stands for any text.
fn matches(pattern: &str, path: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(rest) = parts.next().and_then(|it| path.strip_prefix(it)) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    let rest = parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1));
    rest.is_some_and(|it| it.ends_with(last))
}
