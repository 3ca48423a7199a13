//! An expression of a Vue or Svelte template, which is read as a script with a frame round it.

use oxc_ast::AstKind as K;

use super::tree::{Node, Tree};

/// What a template does with an expression.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    Value,
    /// A value that a child component receives, and may compare with the last one.
    Prop,
    Condition,
    Handler,
    /// A handler that Vue reads as statements.
    Statements,
    /// The `a = b` of Svelte's `{@const a = b}`.
    Declaration,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Compiler {
    Vue,
    SvelteRunes,
    /// The names in an expression decide when it is evaluated again.
    SvelteLegacy,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Template {
    pub compiler: Compiler,
    pub role: Role,
}

impl Template {
    /// What goes before and after the expression, so that operators see it in a place of its kind.
    pub fn frame(self) -> (&'static str, &'static str) {
        match self.role {
            Role::Handler if self.compiler == Compiler::Vue => ("(", "\n);"),
            Role::Value | Role::Prop | Role::Handler => ("return (", "\n);"),
            Role::Condition => ("if (", "\n);"),
            Role::Statements => ("", ""),
            Role::Declaration => ("const ", "\n;"),
        }
    }
}

/// The expression in a frame of parentheses.
pub fn whole<'a>(tree: &'a Tree<'a>) -> Option<Node<'a>> {
    let group = tree.root().child(0)?.child(0)?;
    group.child(0).filter(|_| matches!(group.kind(), K::ParenthesizedExpression(_)))
}
