//! What Python settles about a function when it compiles it: its local names, and whether it is a
//! generator. An edit that changes those acts without being reached, so no switch can stand for it.

use std::collections::HashMap;

use ruff_python_ast::{AnyNodeRef as K, ExprContext};

use super::tree::Node;

/// How often each name is bound. `yield` is counted as a name, which no real one can be.
type Facts = HashMap<String, isize>;

#[derive(Default)]
pub struct Scopes {
    known: HashMap<usize, Facts>,
}

impl Scopes {
    /// Whether the scope stays as it is when `new`, from another tree, replaces `old`.
    pub fn allow(&mut self, old: &[Node], new: &[Node]) -> bool {
        let Some(scope) = scope_of(old[0]) else { return true };
        let whole = self.known.entry(scope.at).or_insert_with(|| {
            let is_own = |it: &Node| opens_scope(*it) || matches!(it.kind(), K::Parameters(_));
            facts(&scope.children().filter(is_own).collect::<Vec<_>>(), true)
        });
        // Among the names that such a call sees are those of outer functions that the code mentions.
        if whole.contains_key("locals()") && scope_of(scope).is_some_and(is_function) {
            return false;
        }
        let (old, new) = (facts(old, false), facts(new, false));
        let count = |facts: &Facts, name| facts.get(name).copied().unwrap_or(0);
        old.keys().chain(new.keys()).filter(|&name| name != "locals()").all(|name| {
            let before = count(whole, name);
            (before > 0) == (before - count(&old, name) + count(&new, name) > 0)
        })
    }
}

/// With an `await` in it, a generator expression is an asynchronous one.
pub fn keeps_generator_kind(old: Node, new: Node) -> bool {
    let awaits = |node: Node| node.subtree(|_| true).any(|it| matches!(it.kind(), K::ExprAwait(_)));
    !old.lineage().skip(1).any(|it| matches!(it.kind(), K::ExprGenerator(_)))
        || awaits(old) == awaits(new)
}

fn is_function(node: Node) -> bool {
    matches!(node.kind(), K::StmtFunctionDef(_) | K::ExprLambda(_))
}

/// Whether it is part of the body of a function, lambda or class, right below it.
fn opens_scope(node: Node) -> bool {
    match node.parent().kind() {
        K::StmtFunctionDef(_) | K::StmtClassDef(_) => node.kind().is_statement(),
        K::ExprLambda(it) => node.is(&it.body),
        _ => false,
    }
}

/// `None` at module level, where names are looked up as the code runs.
fn scope_of(node: Node) -> Option<Node> {
    node.lineage().find(|&it| opens_scope(it)).map(Node::parent)
}

fn facts(nodes: &[Node], with_parameters: bool) -> Facts {
    let enters = |node: Node| {
        let is_loop_target =
            matches!(node.parent().kind(), K::Comprehension(it) if node.is(&it.target));
        !opens_scope(node) && !is_loop_target
    };
    let mut facts = Facts::new();
    for &top in nodes {
        let takes_parameters = with_parameters && matches!(top.kind(), K::Parameters(_));
        for node in top.subtree(enters) {
            // A default value belongs to the scope outside, and a parameter to the one inside.
            let is_parameter = matches!(node.kind(), K::Parameter(_));
            if let Some(name) = fact(node).filter(|_| is_parameter == takes_parameters) {
                *facts.entry(name.to_owned()).or_default() += 1;
            }
        }
    }
    facts
}

fn fact<'a>(node: Node<'a>) -> Option<&'a str> {
    let name = match node.kind() {
        K::ExprYield(_) | K::ExprYieldFrom(_) => return Some("yield"),
        K::ExprName(it) if it.ctx != ExprContext::Load => return Some(it.id.as_str()),
        K::ExprName(it) => {
            return matches!(it.id.as_str(), "locals" | "eval" | "exec").then_some("locals()");
        }
        K::Alias(it) => return it.asname.as_ref().unwrap_or(&it.name).split('.').next(),
        K::Parameter(it) => &it.name,
        K::StmtFunctionDef(it) => &it.name,
        K::StmtClassDef(it) => &it.name,
        K::ExceptHandlerExceptHandler(it) => it.name.as_ref()?,
        K::PatternMatchAs(it) => it.name.as_ref()?,
        K::PatternMatchStar(it) => it.name.as_ref()?,
        K::PatternMatchMapping(it) => it.rest.as_ref()?,
        _ => return None,
    };
    Some(name.as_str())
}
