//! Python's control flow and assignments.

use std::mem;

use ruff_python_ast::{ExceptHandler, Expr, Stmt, StmtIf, StmtMatch, StmtTry, StmtWith};
use ruff_text_size::Ranged;

use super::Reader;
use crate::outline::{Node, NodeId};

impl Reader<'_> {
    pub(super) fn statements(&mut self, all: &[Stmt]) -> Vec<NodeId> {
        all.iter().map(|it| self.statement(it)).collect()
    }

    fn block(&mut self, all: &[Stmt]) -> NodeId {
        self.branch(|this| {
            let all = this.statements(all);
            this.out.add(Node::Block(all))
        })
    }

    pub(super) fn statement(&mut self, it: &Stmt) -> NodeId {
        self.out.move_to(it.start().into());
        let node = match it {
            Stmt::FunctionDef(it) => return self.function(it),
            Stmt::ClassDef(it) => return self.class(it),
            Stmt::Import(it) => Node::Block(it.names.iter().map(|it| self.import(it)).collect()),
            Stmt::ImportFrom(it) => return self.import_from(it),
            Stmt::Expr(it) => return self.expression(&it.value),
            Stmt::Return(it) => {
                let value = it.value.as_ref().map(|it| self.expression(it));
                let value = value.unwrap_or_else(|| self.out.nothing());
                return self.out.give_back(value);
            }
            Stmt::Raise(it) => {
                let parts = it.exc.iter().chain(&it.cause).map(|it| self.expression(it)).collect();
                return self.out.throw(parts);
            }
            Stmt::Assert(it) => {
                let (test, then) = (self.expression(&it.test), self.out.nothing());
                let message = it.msg.iter().map(|it| self.expression(it)).collect();
                Node::If { test, then, otherwise: self.out.throw(message) }
            }
            Stmt::Assign(it) => self.assignment(&it.targets, &it.value),
            Stmt::TypeAlias(it) => self.assignment(std::slice::from_ref(&it.name), &it.value),
            Stmt::AnnAssign(it) => {
                let annotation = self.annotation(&it.annotation);
                let name = it.target.as_name_expr();
                if let Some(binding) = name.and_then(|name| self.binding_of(&name.id, false)) {
                    self.out.module.bindings[binding as usize].annotation = Some(annotation);
                }
                let target = std::slice::from_ref(&*it.target);
                it.value.as_ref().map_or(Node::Nothing, |value| self.assignment(target, value))
            }
            Stmt::AugAssign(it) => {
                let (target, right) = (self.expression(&it.target), self.expression(&it.value));
                let value = self.operation(target, it.op, right);
                let value = self.out.add(value);
                self.out.locate(value, it.start().into(), it.end().into());
                if it.target.as_name_expr().is_some_and(|name| name.id == "__all__") {
                    self.out.module.listed = None;
                }
                Node::Block(vec![self.out.update(target, value), value])
            }
            Stmt::Delete(it) => {
                Node::Other(it.targets.iter().map(|it| self.expression(it)).collect())
            }
            Stmt::If(it) => return self.choice(it),
            Stmt::While(it) => {
                self.out.open_loop();
                let (test, body) = (self.expression(&it.test), self.block(&it.body));
                return self.close_loop(test, body, &it.orelse);
            }
            Stmt::For(it) => {
                let all = self.expression(&it.iter);
                self.out.open_loop();
                let body = self.branch(|this| {
                    let (item, mut runs) = (this.out.item_of(all), Vec::new());
                    this.assign(&it.target, item, &mut runs);
                    runs.extend(this.statements(&it.body));
                    this.out.add(Node::Block(runs))
                });
                let test = self.out.unknown();
                Node::Block(vec![all, self.close_loop(test, body, &it.orelse)])
            }
            Stmt::Break(_) => {
                self.out.loops().last().map_or(Node::Nothing, |it| Node::Leave(it.end))
            }
            Stmt::Continue(_) => {
                self.out.loops().last().map_or(Node::Nothing, |it| Node::Leave(it.next))
            }
            Stmt::With(it) => self.with(it),
            Stmt::Match(it) => self.cases(it),
            Stmt::Try(it) => self.attempt(it),
            _ => Node::Nothing,
        };
        self.out.add(node)
    }

    fn assignment(&mut self, targets: &[Expr], value: &Expr) -> Node {
        let value = self.expression(value);
        let (mut runs, assigned) = (Vec::new(), self.out.add(Node::Assign(value)));
        targets.iter().for_each(|target| self.assign(target, value, &mut runs));
        runs.push(assigned);
        let module = &self.out.module;
        if let ([Expr::Name(name)], Node::List(items)) = (targets, module.node(value))
            && name.id == "__all__"
        {
            let text = |value| match module.node(value) {
                Node::Text(text) => Some(text.clone()),
                _ => None,
            };
            self.out.module.listed = items.iter().map(|it| text(it.value)).collect();
        }
        Node::Block(runs)
    }

    fn close_loop(&mut self, test: NodeId, body: NodeId, otherwise: &[Stmt]) -> NodeId {
        // A `break` in the `else` belongs to the loop around this one.
        let own = self.out.loops().pop();
        let (step, otherwise) = (self.out.nothing(), self.block(otherwise));
        self.out.loops().extend(own);
        self.out.close_loop([test, body, step, otherwise])
    }

    fn choice(&mut self, it: &StmtIf) -> NodeId {
        let test = self.expression(&it.test);
        let is_for_types = self.out.module.last_name(test) == Some("TYPE_CHECKING");
        let outer = mem::replace(&mut self.is_for_types, is_for_types);
        let mut arms = vec![(test, self.block(&it.body))];
        self.is_for_types = outer;
        let (mark, mut last) = (self.out.open_branch(), self.out.nothing());
        for clause in &it.elif_else_clauses {
            match &clause.test {
                Some(test) => arms.push((self.expression(test), self.block(&clause.body))),
                None => last = self.block(&clause.body),
            }
        }
        self.out.close_branch(mark);
        self.chain(arms, last)
    }

    fn chain(&mut self, arms: Vec<(NodeId, NodeId)>, last: NodeId) -> NodeId {
        let link = |otherwise, (test, then)| self.out.add(Node::If { test, then, otherwise });
        arms.into_iter().rfold(last, link)
    }

    fn cases(&mut self, it: &StmtMatch) -> Node {
        let subject = self.expression(&it.subject);
        let mut arms = Vec::new();
        for case in &it.cases {
            let fits = if case.pattern.is_irrefutable() {
                Node::Bool(true)
            } else {
                Node::Other(Vec::new())
            };
            let mut test = self.out.add(fits);
            if let Some(guard) = &case.guard {
                let guard = self.branch(|this| this.expression(guard));
                test = self.out.add(Node::And(test, guard));
            }
            arms.push((test, self.block(&case.body)));
        }
        let last = self.out.nothing();
        Node::Block(vec![subject, self.chain(arms, last)])
    }

    fn with(&mut self, it: &StmtWith) -> Node {
        let (mut runs, mut swallows) = (Vec::new(), false);
        for item in &it.items {
            let value = self.expression(&item.context_expr);
            swallows |= self.out.module.last_name(value) == Some("suppress");
            runs.push(if it.is_async { self.out.add(Node::Await(value)) } else { value });
            item.optional_vars.iter().for_each(|target| self.assign(target, value, &mut runs));
        }
        if swallows {
            let (body, finally) = (self.block(&it.body), self.out.nothing());
            runs.push(self.out.add(Node::Try { body, handlers: vec![finally], finally }));
        } else {
            runs.extend(self.statements(&it.body));
        }
        Node::Block(runs)
    }

    fn attempt(&mut self, it: &StmtTry) -> Node {
        let body = self.branch(|this| {
            let mut runs = this.statements(&it.body);
            runs.extend(this.statements(&it.orelse));
            this.out.add(Node::Block(runs))
        });
        let handler = |ExceptHandler::ExceptHandler(it): &ExceptHandler| {
            it.type_.iter().for_each(|it| _ = self.expression(it));
            self.block(&it.body)
        };
        let handlers = it.handlers.iter().map(handler).collect();
        Node::Try { body, handlers, finally: self.block(&it.finalbody) }
    }
}
