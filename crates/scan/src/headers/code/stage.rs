//! Tells code that only runs in development from code that reaches production.

use std::sync::LazyLock;

use incisor_syntax::outline::{Node, NodeId};
use incisor_syntax::words;
use regex::Regex;

use super::file::File;

const MAX_DEPTH: usize = 16;
const MAX_VARIABLES: usize = 2;

static DEVELOPMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(dev|devel|develop|development|debug|local|localhost|test|tests|testing)\b")
        .unwrap()
});
static PRODUCTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(prod|production)\b").unwrap());

impl File<'_> {
    pub fn reaches_production(&self, node: NodeId) -> bool {
        !self.ancestors(node).any(|(parent, child)| self.is_for_development(parent, child))
    }

    fn is_for_development(&self, parent: NodeId, child: NodeId) -> bool {
        let name = match self.node(parent) {
            Node::If { test, then, .. } => {
                return child != *test && self.in_production(*test) == Some(child != *then);
            }
            Node::And(_, right) | Node::Or(_, right) => {
                return child == *right && self.in_production(parent) == Some(false);
            }
            Node::Call { .. } => None,
            Node::Block(parts) if self.module.is_python => {
                parts.last().and_then(|it| self.class_name(*it))
            }
            _ => self.name_given(parent, child),
        };
        // `class DevConfig`, `devServer: {}`, `const devPolicy`.
        name.is_some_and(|name| DEVELOPMENT.is_match(&words(name).join(" ")))
    }

    fn class_name(&self, node: NodeId) -> Option<&str> {
        match self.node(node) {
            Node::Decorated { target, .. } => self.class_name(*target),
            Node::Class(at) => Some(&self.module.classes[*at as usize].name),
            _ => None,
        }
    }

    /// What a condition on the stage comes to in production.
    pub fn in_production(&self, condition: NodeId) -> Option<bool> {
        self.holds(condition, 0, MAX_VARIABLES)
    }

    /// It looks into so many `variables` in a row that hold conditions.
    fn holds(&self, condition: NodeId, depth: usize, variables: usize) -> Option<bool> {
        if depth > MAX_DEPTH {
            return None;
        }
        let part = |node: &NodeId| self.holds(*node, depth + 1, variables);
        let junction = |sides: [Option<bool>; 2], decisive| {
            if sides.contains(&Some(decisive)) { Some(decisive) } else { sides[0].and(sides[1]) }
        };
        let sides =
            |all: &[NodeId]| Vec::from_iter(all.iter().map(|it| self.written(*it))).join(" ");
        match self.node(condition) {
            Node::Not(inner) => part(inner).map(|holds| !holds),
            Node::And(left, right) => junction([part(left), part(right)], false),
            Node::Or(left, right) => junction([part(left), part(right)], true),
            Node::Equal(left, right) => by_words(&sides(&[*left, *right])),
            Node::Comparison(_, all) => by_words(&sides(all)),
            Node::Name(binding) => by_words(self.written(condition)).or_else(|| {
                let [write] = self.module.binding(*binding).writes[..] else { return None };
                let is_condition = matches!(
                    self.node(write.value),
                    Node::Not(_) | Node::And(..) | Node::Equal(..)
                );
                (variables > 0 && is_condition)
                    .then(|| self.holds(write.value, depth + 1, variables - 1))?
            }),
            _ => by_words(self.written(condition)),
        }
    }
}

fn by_words(condition: &str) -> Option<bool> {
    // A pattern's `test` method is no stage.
    let text = words(&condition.replace(".test(", "(")).join(" ");
    let (development, production) = (DEVELOPMENT.is_match(&text), PRODUCTION.is_match(&text));
    (development != production).then_some(production != text.ends_with(" false"))
}
