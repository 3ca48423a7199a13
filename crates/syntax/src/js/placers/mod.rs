//! Placers say where a switch may sit. An edit climbs to the nearest place that is safe for it.

mod expression;
mod literal;
mod property;
mod scope;
mod statements;

use incisor_model::Span;

use super::Framework;
use super::left_alone::is_left_alone;
use super::tree::{Node, Tree};
use crate::edit::Edit;
pub use expression::is_read_as_value;
use scope::Names;

/// How a switch is written. Of two forms on one span, the earlier is the outer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// `if (on) return; rest of the body`
    EarlyReturn,
    /// `if (on) { edited } else { original }`
    Statements,
    /// `(on ? edited : original)`
    Expression,
    /// `object[on ? "edited" : "original"]`
    Property,
}

pub struct Placement<'a> {
    pub form: Form,
    /// The node that is switched, or the one that holds the switched statements.
    pub host: Node<'a>,
    pub span: Span,
    /// The plain text that runs while the switch is on.
    pub edited: String,
}

pub struct Placer<'a> {
    tree: &'a Tree<'a>,
    framework: Framework,
    names: Names<'a>,
    /// Functions whose source text the file reads.
    quoted: Vec<Span>,
    /// The runs of several statements that are switched so far. No later one may cross them.
    runs: Vec<Span>,
}

impl<'a> Placer<'a> {
    pub fn new(tree: &'a Tree<'a>, framework: Framework) -> Self {
        let names = Names::new(tree);
        Self {
            tree,
            framework,
            quoted: literal::quoted_functions(tree, &names),
            names,
            runs: Vec::new(),
        }
    }

    /// The error is the reason that users are given.
    pub fn place(&mut self, edit: Edit) -> Result<Placement<'a>, &'static str> {
        let innermost = self.tree.innermost(edit.span);
        if innermost.lineage().any(|it| is_left_alone(it) || self.framework.leaves_alone(it)) {
            return Err("the code is read before it runs, by a compiler, bundler or test runner");
        }
        if self.quoted.iter().any(|function| function.contains(edit.span)) {
            return Err("the program reads the source text of this function");
        }
        if literal::changes_commonjs_exports(innermost) {
            return Err("Node reads the names of these exports before the code runs");
        }
        for node in innermost.lineage() {
            let placement = property::place(node, edit)
                .or_else(|| expression::place(node, edit))
                .or_else(|| statements::place(node, edit, &self.names, &mut self.runs));
            if let Some(placement) = placement {
                return self.framework.objection(edit, &placement).map_or(Ok(placement), Err);
            }
        }
        Err("the edit changes a declaration or other structure that cannot be switched at run time")
    }
}
