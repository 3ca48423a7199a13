//! JavaScript's control flow.

use oxc_ast::ast::{
    Expression, ForStatement, ForStatementInit, ForStatementLeft, LabelIdentifier, Statement,
    SwitchStatement, TryStatement,
};
use oxc_span::GetSpan;

use super::Reader;
use crate::outline::{Node, NodeId};

impl Reader<'_> {
    pub(super) fn statements(&mut self, all: &[Statement]) -> Vec<NodeId> {
        all.iter().map(|it| self.statement(it)).collect()
    }

    fn block(&mut self, all: &[Statement]) -> NodeId {
        self.branch(|this| {
            let all = this.statements(all);
            this.out.add(Node::Block(all))
        })
    }

    pub(super) fn statement(&mut self, it: &Statement) -> NodeId {
        use Statement as S;
        self.out.move_to(it.span().start);
        if let Some(declaration) = it.as_declaration() {
            return self.declaration(declaration);
        }
        if let Some(declaration) = it.as_module_declaration() {
            return self.module_declaration(declaration);
        }
        let node = match it {
            S::BlockStatement(it) => Node::Block(self.statements(&it.body)),
            S::ExpressionStatement(it) => return self.expression(&it.expression),
            S::IfStatement(it) => Node::If {
                test: self.expression(&it.test),
                then: self.branch(|this| this.statement(&it.consequent)),
                otherwise: self.block(it.alternate.as_slice()),
            },
            S::ReturnStatement(it) => {
                let value = self.expression_or(it.argument.as_ref(), Node::Nothing);
                return self.out.give_back(value);
            }
            S::ThrowStatement(it) => {
                let error = self.expression(&it.argument);
                return self.out.throw(vec![error]);
            }
            S::BreakStatement(it) => self.leave(it.label.as_ref(), false),
            S::ContinueStatement(it) => self.leave(it.label.as_ref(), true),
            S::LabeledStatement(it) => {
                let label = self.out.label();
                self.exits.push((it.label.name.to_string(), label, None));
                let body = self.branch(|this| this.statement(&it.body));
                self.exits.pop();
                Node::Labelled { label, body }
            }
            S::WhileStatement(it) => {
                return self.repeat(|this| {
                    let (test, body) = (this.expression(&it.test), this.statement(&it.body));
                    [test, body, this.out.nothing()]
                });
            }
            S::DoWhileStatement(it) => {
                return self.repeat(|this| {
                    let (body, test) = (this.statement(&it.body), this.expression(&it.test));
                    let (then, leave) = (this.out.nothing(), this.leave(None, false));
                    let otherwise = this.out.add(leave);
                    let step = this.out.add(Node::If { test, then, otherwise });
                    [this.out.add(Node::Bool(true)), body, step]
                });
            }
            S::ForStatement(it) => self.counted_loop(it),
            S::ForInStatement(it) => self.each(&it.left, &it.right, &it.body, false),
            S::ForOfStatement(it) => self.each(&it.left, &it.right, &it.body, true),
            S::SwitchStatement(it) => self.switch(it),
            S::TryStatement(it) => self.attempt(it),
            S::WithStatement(it) => {
                Node::Block(vec![self.expression(&it.object), self.statement(&it.body)])
            }
            _ => Node::Nothing,
        };
        self.out.add(node)
    }

    pub(super) fn expression_or(&mut self, it: Option<&Expression>, absent: Node) -> NodeId {
        match it {
            Some(it) => self.expression(it),
            None => self.out.add(absent),
        }
    }

    fn leave(&mut self, label: Option<&LabelIdentifier>, continues: bool) -> Node {
        let name = label.map_or("", |label| label.name.as_str());
        let fits = |(known, _, next): &(String, u32, Option<u32>)| {
            known == name && (!continues || label.is_some() || next.is_some())
        };
        let Some(at) = self.exits.iter().rposition(fits) else { return Node::Nothing };
        let next = self.exits[at..].iter().find_map(|exit| exit.2);
        Node::Leave(next.filter(|_| continues).unwrap_or(self.exits[at].1))
    }

    /// `read` gives the test, the body and what runs after each round.
    fn repeat(&mut self, read: impl FnOnce(&mut Self) -> [NodeId; 3]) -> NodeId {
        self.branch(|this| {
            let open = this.out.open_loop();
            this.exits.push((String::new(), open.end, Some(open.next)));
            let [test, body, step] = read(this);
            this.exits.pop();
            let otherwise = this.out.nothing();
            this.out.close_loop([test, body, step, otherwise])
        })
    }

    fn counted_loop(&mut self, it: &ForStatement) -> Node {
        let start = match &it.init {
            Some(ForStatementInit::VariableDeclaration(it)) => self.variables(it),
            init => self.expression_or(init.as_ref().map(|it| it.to_expression()), Node::Nothing),
        };
        let rounds = self.repeat(|this| {
            let test = this.expression_or(it.test.as_ref(), Node::Bool(true));
            let body = this.statement(&it.body);
            [test, body, this.expression_or(it.update.as_ref(), Node::Nothing)]
        });
        Node::Block(vec![start, rounds])
    }

    fn each(
        &mut self,
        left: &ForStatementLeft,
        right: &Expression,
        body: &Statement,
        takes_items: bool,
    ) -> Node {
        let all = self.expression(right);
        let rounds = self.repeat(|this| {
            let item =
                if takes_items { this.out.item_of(all) } else { this.out.add(Node::KeyOf(all)) };
            let mut runs = Vec::new();
            match left {
                ForStatementLeft::VariableDeclaration(it) => {
                    it.declarations.iter().for_each(|it| this.bind(&it.id, item, &mut runs));
                }
                left => this.assign(left.to_assignment_target(), item, &mut runs),
            }
            runs.push(this.statement(body));
            [this.out.unknown(), this.out.add(Node::Block(runs)), this.out.nothing()]
        });
        Node::Block(vec![all, rounds])
    }

    fn switch(&mut self, it: &SwitchStatement) -> Node {
        let (subject, label) = (self.expression(&it.discriminant), self.out.label());
        let picks_truth = matches!(self.out.module.node(subject), Node::Bool(true));
        self.exits.push((String::new(), label, None));
        let mut cases = Vec::new();
        for (at, case) in it.cases.iter().enumerate() {
            let test = case.test.as_ref().map(|test| self.branch(|this| this.expression(test)));
            let mut body = vec![self.block(&case.consequent)];
            if at + 1 < it.cases.len() {
                body.push(self.out.add(Node::Stop));
            }
            // A case that control may fall into is reached whatever its test says.
            let is_alone = at == 0
                || it.cases[at - 1].consequent.last().is_some_and(Statement::is_jump_statement);
            let test = test.map(|test| match picks_truth && is_alone {
                true => test,
                false => self.out.add(Node::Case { subject, value: test }),
            });
            cases.push((test, self.out.add(Node::Block(body))));
        }
        self.exits.pop();
        let default = cases.iter().find(|(test, _)| test.is_none()).map(|case| case.1);
        let mut body = default.unwrap_or_else(|| self.out.nothing());
        for (test, then) in cases.into_iter().rev() {
            body = test.map_or(body, |test| self.out.add(Node::If { test, then, otherwise: body }));
        }
        Node::Block(vec![subject, self.out.add(Node::Labelled { label, body })])
    }

    fn attempt(&mut self, it: &TryStatement) -> Node {
        let body = self.block(&it.block.body);
        let handler = it.handler.as_ref().map(|clause| {
            let (error, mut runs) = (self.out.unknown(), Vec::new());
            clause.param.iter().for_each(|it| self.bind(&it.pattern, error, &mut runs));
            runs.push(self.block(&clause.body.body));
            self.out.add(Node::Block(runs))
        });
        let finally = self.block(it.finalizer.as_ref().map_or(&[], |it| &it.body));
        Node::Try { body, handlers: handler.into_iter().collect(), finally }
    }
}
