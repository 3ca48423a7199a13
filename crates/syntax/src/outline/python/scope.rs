//! Which variable a Python name means.

use std::collections::BTreeMap;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Alias, Comprehension, ExceptHandler, Expr, Pattern, Stmt};

use super::Reader;
use crate::outline::{BindingId, Node, NodeId};

#[derive(PartialEq, Clone, Copy)]
pub enum Kind {
    Function,
    /// Its names are hidden from the functions inside it.
    Class(NodeId),
}

pub struct Scope {
    pub kind: Kind,
    names: BTreeMap<String, BindingId>,
}

impl Reader<'_> {
    pub(super) fn open_scope(&mut self, kind: Kind, body: &[Stmt]) {
        let mut found = Names::default();
        found.visit_body(body);
        let mut names = BTreeMap::new();
        if let Some(top) = self.scopes.first_mut() {
            for name in &found.global {
                let binding =
                    *top.names.entry((*name).into()).or_insert_with(|| self.out.binding(name));
                self.out.module.bindings[binding as usize].owner = 0;
                names.insert((*name).into(), binding);
            }
        }
        for name in found.bound.into_iter().filter(|name| !found.nonlocal.contains(name)) {
            names.entry(name.into()).or_insert_with(|| self.out.binding(name));
        }
        self.scopes.push(Scope { kind, names });
    }

    pub(super) fn close_scope(&mut self) -> BTreeMap<String, BindingId> {
        self.scopes.pop().map(|scope| scope.names).unwrap_or_default()
    }

    /// The innermost scope's variable of this name, made if need be.
    pub(super) fn local(&mut self, name: &str) -> BindingId {
        let at = self.scopes.len() - 1;
        *self.scopes[at].names.entry(name.into()).or_insert_with(|| self.out.binding(name))
    }

    pub(super) fn binding_of(&self, name: &str, is_read: bool) -> Option<BindingId> {
        self.scopes.iter().rev().enumerate().find_map(|(outward, scope)| {
            let binding = *scope.names.get(name)?;
            let is_unset = is_read && self.out.module.binding(binding).writes.is_empty();
            (scope.kind == Kind::Function || outward == 0 && !is_unset).then_some(binding)
        })
    }

    pub(super) fn name(&mut self, name: &str) -> NodeId {
        let binding = self.binding_of(name, true);
        self.out.add(binding.map_or_else(|| Node::Global(name.into()), Node::Name))
    }

    /// The variable that a write to this name means.
    pub(super) fn variable(&mut self, name: &str) -> BindingId {
        self.binding_of(name, false).unwrap_or_else(|| self.local(name))
    }

    pub(super) fn introduce(&mut self, name: &str, value: NodeId) {
        let binding = self.variable(name);
        self.out.introduce(binding, value);
    }
}

/// The names that a body binds, those of inner scopes left out.
#[derive(Default)]
struct Names<'a> {
    bound: Vec<&'a str>,
    global: Vec<&'a str>,
    nonlocal: Vec<&'a str>,
}

impl<'a> Visitor<'a> for Names<'a> {
    fn visit_stmt(&mut self, it: &'a Stmt) {
        match it {
            Stmt::FunctionDef(it) => self.bound.push(&it.name),
            Stmt::ClassDef(it) => self.bound.push(&it.name),
            Stmt::Global(it) => self.global.extend(it.names.iter().map(|it| it.as_str())),
            Stmt::Nonlocal(it) => self.nonlocal.extend(it.names.iter().map(|it| it.as_str())),
            _ => visitor::walk_stmt(self, it),
        }
    }

    fn visit_expr(&mut self, it: &'a Expr) {
        match it {
            Expr::Name(name) if name.ctx.is_store() => self.bound.push(&name.id),
            Expr::Lambda(_) => {}
            _ => visitor::walk_expr(self, it),
        }
    }

    fn visit_comprehension(&mut self, it: &'a Comprehension) {
        it.ifs.iter().for_each(|it| self.visit_expr(it));
    }

    fn visit_alias(&mut self, it: &'a Alias) {
        let name = it.asname.as_ref().unwrap_or(&it.name);
        self.bound.extend(name.split('.').next().filter(|name| *name != "*"));
    }

    fn visit_except_handler(&mut self, it: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(handler) = it;
        self.bound.extend(handler.name.as_deref());
        visitor::walk_except_handler(self, it);
    }

    fn visit_pattern(&mut self, it: &'a Pattern) {
        if let Pattern::MatchAs(it) = it {
            self.bound.extend(it.name.as_deref());
        }
        visitor::walk_pattern(self, it);
    }
}
