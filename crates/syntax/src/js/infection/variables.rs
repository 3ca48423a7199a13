//! Which names can be read once more without anything noticing.

use oxc_ast::AstKind as K;
use oxc_semantic::{ReferenceId, Scoping, SemanticBuilder, SymbolFlags};

use crate::js::tree::{Node, Tree};

pub struct Variables(Scoping);

pub enum Reading {
    /// It has its value by then.
    Direct,
    /// It may throw, and so is read through a function.
    Guarded,
    Global,
    /// An import may be a mock's getter, and an enum or a declaration may not exist at run time.
    Unsafe,
}

impl Variables {
    pub fn of(tree: &Tree) -> Self {
        Self(SemanticBuilder::new().build(tree.program).semantic.into_scoping())
    }

    pub fn declares(&self, name: &str) -> bool {
        self.0.symbol_names().any(|it| it == name)
    }

    pub fn reading(&self, reference: ReferenceId, site: Node) -> Reading {
        if site.lineage().any(|it| matches!(it.kind(), K::WithStatement(_))) {
            return Reading::Unsafe;
        }
        let Some(symbol) = self.0.get_reference(reference).symbol_id() else {
            return Reading::Global;
        };
        let flags = self.0.symbol_flags(symbol);
        if !flags.intersects(SymbolFlags::Variable | SymbolFlags::Function | SymbolFlags::Class)
            || flags.intersects(SymbolFlags::Ambient | SymbolFlags::Import)
        {
            return Reading::Unsafe;
        }
        let span = self.0.symbol_span(symbol);
        let binding = site.tree.innermost(incisor_model::Span::new(span.start, span.end));
        if is_set_before(binding, site) { Reading::Direct } else { Reading::Guarded }
    }
}

fn is_set_before(binding: Node, site: Node) -> bool {
    let declares = |it: &Node| {
        matches!(
            it.kind(),
            K::VariableDeclarator(_) | K::FormalParameters(_) | K::CatchParameter(_)
        ) || matches!(it.kind(), K::Class(_) | K::Function(_))
    };
    let Some(declaration) = binding.lineage().find(declares) else { return false };
    let holder = declaration.parent().parent();
    let may_be_passed_over = match holder.kind() {
        K::ForInStatement(_) | K::ForOfStatement(_) => {
            holder.children().next_back().is_none_or(|body| !body.span().contains(site.span()))
        }
        K::SwitchCase(_) | K::SwitchStatement(_) => true,
        _ => false,
    };
    let function = |node: Node| node.lineage().skip(1).find(|it| it.is_function()).map(Node::span);
    declaration.span().end <= site.span().start
        && !may_be_passed_over
        && function(declaration) == function(site)
}
