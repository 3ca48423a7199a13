//! Python's expressions, and what its assignments write to.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{
    BoolOp, CmpOp, Comprehension, DictItem, Expr, ExprCall, ExprCompare, ExprFString, FStringPart,
    InterpolatedStringElement, Number, Operator, UnaryOp,
};
use ruff_text_size::Ranged;

use super::Reader;
use super::scope::Kind;
use crate::outline::{Entry, Key, Node, NodeId, Relation};

/// Finds the expressions inside whatever has no rule of its own.
impl<'a> Visitor<'a> for Reader<'_> {
    fn visit_expr(&mut self, it: &'a Expr) {
        let node = self.expression(it);
        self.met.push(node);
    }
}

impl Reader<'_> {
    pub(super) fn expression(&mut self, it: &Expr) -> NodeId {
        let line = self.out.move_to(it.start().into());
        let node = self.bare_expression(it);
        self.out.line = line;
        self.out.locate(node, it.start().into(), it.end().into());
        node
    }

    fn bare_expression(&mut self, it: &Expr) -> NodeId {
        let node = match it {
            Expr::NoneLiteral(_) => Node::Nothing,
            Expr::BooleanLiteral(it) => Node::Bool(it.value),
            Expr::StringLiteral(it) => Node::Text(it.value.to_str().into()),
            Expr::BytesLiteral(it) => Node::Text(it.value.bytes().map(char::from).collect()),
            Expr::FString(it) => self.template(it),
            Expr::NumberLiteral(it) => match &it.value {
                Number::Int(value) => Node::Number(value.as_u16().map_or(f64::MAX, f64::from)),
                _ => Node::Other(Vec::new()),
            },
            Expr::Name(it) => return self.name(&it.id),
            Expr::Attribute(it) => {
                Node::Member { object: self.expression(&it.value), name: it.attr.to_string() }
            }
            Expr::Subscript(it) => {
                let (object, key) = (self.expression(&it.value), self.expression(&it.slice));
                return match self.out.module.last_name(object) {
                    Some("Annotated" | "Optional") => key,
                    _ => self.out.index(object, key),
                };
            }
            Expr::Call(it) => return self.call(it),
            Expr::Lambda(it) => return self.lambda(it),
            Expr::Await(it) => Node::Await(self.expression(&it.value)),
            Expr::UnaryOp(it) if it.op == UnaryOp::Not => Node::Not(self.expression(&it.operand)),
            Expr::BinOp(it) if it.op == Operator::BitOr && it.right.is_none_literal_expr() => {
                return self.expression(&it.left);
            }
            Expr::UnaryOp(it) if it.op == UnaryOp::USub => {
                let operand = self.expression(&it.operand);
                match self.out.module.node(operand) {
                    Node::Number(value) => Node::Number(-value),
                    _ => Node::Other(vec![operand]),
                }
            }
            Expr::BinOp(it) => {
                let (left, right) = (self.expression(&it.left), self.expression(&it.right));
                self.operation(left, it.op, right)
            }
            Expr::Yield(it) if let Some(value) = &it.value => Node::Yield(self.expression(value)),
            Expr::YieldFrom(it) => Node::Yield(self.expression(&it.value)),
            Expr::BoolOp(it) => {
                let join = if it.op == BoolOp::And { Node::And } else { Node::Or };
                let first = self.expression(&it.values[0]);
                return self.branch(|this| {
                    it.values[1..].iter().fold(first, |left, right| {
                        let right = this.expression(right);
                        this.out.add(join(left, right))
                    })
                });
            }
            Expr::Compare(it) => self.comparison(it),
            Expr::If(it) => Node::If {
                test: self.expression(&it.test),
                then: self.branch(|this| this.expression(&it.body)),
                otherwise: self.branch(|this| this.expression(&it.orelse)),
            },
            Expr::Named(it) => {
                let (value, mut runs) = (self.expression(&it.value), Vec::new());
                self.assign(&it.target, value, &mut runs);
                runs.push(self.out.add(Node::Assign(value)));
                Node::Block(runs)
            }
            Expr::Dict(it) => Node::Object(it.items.iter().map(|it| self.item(it)).collect()),
            Expr::List(it) => Node::List(self.entries(&it.elts)),
            Expr::Tuple(it) => Node::List(self.entries(&it.elts)),
            Expr::Set(it) => Node::List(self.entries(&it.elts)),
            Expr::ListComp(it) => self.comprehension(&it.generators, None, &it.elt),
            Expr::SetComp(it) => self.comprehension(&it.generators, None, &it.elt),
            Expr::Generator(it) => self.comprehension(&it.generators, None, &it.elt),
            Expr::DictComp(it) => self.comprehension(&it.generators, it.key.as_deref(), &it.value),
            _ => {
                let mark = self.met.len();
                visitor::walk_expr(self, it);
                Node::Other(self.met.split_off(mark))
            }
        };
        self.out.add(node)
    }

    fn template(&mut self, it: &ExprFString) -> Node {
        let mut parts = Vec::new();
        for part in &it.value {
            match part {
                FStringPart::Literal(text) => parts.push(self.out.text(text)),
                FStringPart::FString(part) => {
                    parts.extend(part.elements.iter().map(|element| match element {
                        InterpolatedStringElement::Literal(text) => self.out.text(text),
                        InterpolatedStringElement::Interpolation(it) => {
                            self.expression(&it.expression)
                        }
                    }));
                }
            }
        }
        Node::Join(parts)
    }

    pub(super) fn operation(&mut self, left: NodeId, operator: Operator, right: NodeId) -> Node {
        match operator {
            Operator::Add => self.out.join(left, right),
            Operator::Mod => Node::Format([left, right]),
            // As `pathlib` has it. Numbers carry nothing that is followed.
            Operator::Div => Node::Join(vec![left, self.out.text("/"), right]),
            _ => Node::Other(vec![left, right]),
        }
    }

    fn comparison(&mut self, it: &ExprCompare) -> Node {
        let parts = [&*it.left].into_iter().chain(&it.comparators);
        let parts: Vec<_> = parts.map(|it| self.expression(it)).collect();
        match &it.ops[..] {
            [CmpOp::Eq | CmpOp::Is] => Node::Equal(parts[0], parts[1]),
            [CmpOp::NotEq | CmpOp::IsNot] => {
                Node::Not(self.out.add(Node::Equal(parts[0], parts[1])))
            }
            [CmpOp::NotIn] => Node::Not(self.out.add(Node::Comparison(Relation::In, parts))),
            [CmpOp::In] => Node::Comparison(Relation::In, parts),
            [CmpOp::Lt] => Node::Comparison(Relation::Less, parts),
            [CmpOp::LtE] => Node::Comparison(Relation::AtMost, parts),
            [CmpOp::Gt] => Node::Comparison(Relation::Greater, parts),
            [CmpOp::GtE] => Node::Comparison(Relation::AtLeast, parts),
            _ => Node::Comparison(Relation::Other, parts),
        }
    }

    fn entries(&mut self, all: &[Expr]) -> Vec<Entry> {
        let read = |it: &Expr| match it {
            Expr::Starred(it) => Entry { key: Key::Spread, value: self.expression(&it.value) },
            it => Entry::plain(self.expression(it)),
        };
        all.iter().map(read).collect()
    }

    fn item(&mut self, it: &DictItem) -> Entry {
        let key = match &it.key {
            None => Key::Spread,
            Some(Expr::StringLiteral(key)) => Key::Named(key.value.to_str().into()),
            Some(key) => {
                let parts = vec![self.expression(key), self.expression(&it.value)];
                return Entry::plain(self.out.add(Node::Block(parts)));
            }
        };
        Entry { key, value: self.expression(&it.value) }
    }

    fn call(&mut self, it: &ExprCall) -> NodeId {
        let callee = self.expression(&it.func);
        let mut arguments = self.entries(&it.arguments.args);
        for it in &it.arguments.keywords {
            let key = it.arg.as_ref().map_or(Key::Spread, |name| Key::Named(name.to_string()));
            arguments.push(Entry { key, value: self.expression(&it.value) });
        }
        let is_builtin = matches!(self.out.module.node(callee), Node::Global(_));
        match (self.out.module.last_name(callee), &arguments[..], self.method) {
            (Some("import_module" | "__import__"), [name, ..], _) if !it.func.is_call_expr() => {
                self.out.import_of(name.value)
            }
            (Some("getattr"), [object, key, ..], _) if is_builtin => {
                self.out.index(object.value, key.value)
            }
            (Some("super"), [], Some((class, receiver))) if is_builtin => {
                let receiver = self.out.add(Node::Name(receiver));
                self.out.call(callee, vec![class, receiver])
            }
            _ => self.out.add(Node::Call { callee, arguments }),
        }
    }

    fn comprehension(&mut self, all: &[Comprehension], key: Option<&Expr>, value: &Expr) -> Node {
        let (mark, first) = (self.out.open_branch(), self.expression(&all[0].iter));
        self.open_scope(Kind::Function, &[]);
        let mut tests = vec![self.out.unknown()];
        for (at, it) in all.iter().enumerate() {
            let source = if at == 0 { first } else { self.expression(&it.iter) };
            let mut runs = Vec::from_iter((at > 0).then_some(source));
            let item = self.out.item_of(source);
            self.hide(&it.target);
            self.assign(&it.target, item, &mut runs);
            tests.push(self.out.add(Node::Other(runs)));
            tests.extend(it.ifs.iter().map(|it| self.expression(it)));
        }
        let parts = key.into_iter().chain([value]).map(|it| self.expression(it)).collect();
        let round = self.out.add(Node::Block(parts));
        let rounds =
            tests.into_iter().rfold(round, |then, test| self.out.add(Node::And(test, then)));
        self.close_scope();
        self.out.close_branch(mark);
        Node::Collect { runs: vec![first, rounds], item: round, is_map: key.is_some() }
    }

    /// Gives the names of a target variables of the innermost scope.
    fn hide(&mut self, target: &Expr) {
        match target {
            Expr::Name(it) => _ = self.local(&it.id),
            Expr::Tuple(it) => it.elts.iter().for_each(|it| self.hide(it)),
            Expr::List(it) => it.elts.iter().for_each(|it| self.hide(it)),
            _ => {}
        }
    }

    /// Adds to `runs` the writes, with what finding their targets runs.
    pub(super) fn assign(&mut self, target: &Expr, value: NodeId, runs: &mut Vec<NodeId>) {
        let parts = match target {
            Expr::Name(it) => {
                let binding = self.variable(&it.id);
                return runs.push(self.out.write(binding, value));
            }
            Expr::Starred(it) => return self.assign(&it.value, value, runs),
            Expr::Tuple(it) => &it.elts,
            Expr::List(it) => &it.elts,
            _ => {
                let target = self.expression(target);
                return runs.push(self.out.store(target, value));
            }
        };
        for (at, part) in parts.iter().enumerate() {
            let value = self.out.member(value, &at.to_string());
            self.assign(part, value, runs);
        }
    }
}
