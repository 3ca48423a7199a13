//! JavaScript's expressions.

use oxc_ast::ast::{
    Argument, ArrayExpressionElement, BinaryExpression, CallExpression, ChainElement, Expression,
    IdentifierReference, LogicalExpression, MemberExpression, ObjectPropertyKind, PropertyKey,
    PropertyKind, TemplateLiteral, UnaryExpression,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;
use oxc_syntax::operator::{BinaryOperator, LogicalOperator, UnaryOperator};

use super::Reader;
use crate::outline::{Entry, Key, Node, NodeId, Relation};

/// Finds the expressions and names inside whatever has no rule of its own, types included.
impl<'a> Visit<'a> for Reader<'_> {
    fn visit_expression(&mut self, it: &Expression<'a>) {
        let node = self.expression(it);
        self.met.push(node);
    }

    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        let line = self.out.move_to(it.span.start);
        let node = self.name(it);
        self.met.push(node);
        self.out.line = line;
    }
}

impl Reader<'_> {
    pub(super) fn expression(&mut self, it: &Expression) -> NodeId {
        let it = it.get_inner_expression();
        if !it.is_function() {
            self.out.hint.clear();
        }
        let line = self.out.move_to(it.span().start);
        let node = self.bare_expression(it);
        self.out.line = line;
        self.out.locate(node, it.span().start, it.span().end);
        node
    }

    /// A function that is the whole of `it` gets `name`.
    pub(super) fn named(&mut self, name: &str, it: &Expression) -> NodeId {
        name.clone_into(&mut self.out.hint);
        self.expression(it)
    }

    fn bare_expression(&mut self, it: &Expression) -> NodeId {
        use Expression as E;
        if let Some(member) = it.as_member_expression() {
            return self.member(member);
        }
        let node = match it {
            E::BooleanLiteral(it) => Node::Bool(it.value),
            E::NullLiteral(_) => Node::Nothing,
            E::NumericLiteral(it) => Node::Number(it.value),
            E::StringLiteral(it) => Node::Text(it.value.as_str().into()),
            E::TemplateLiteral(it) if it.expressions.is_empty() => {
                Node::Text(it.single_quasi().map_or("", |text| text.as_str()).into())
            }
            E::TemplateLiteral(it) => self.template(it),
            E::RegExpLiteral(it) => Node::Pattern {
                source: it.regex.pattern.text.as_str().into(),
                flags: it.regex.flags.to_string().into(),
            },
            E::Identifier(it) => return self.name(it),
            E::ThisExpression(_) => return self.this(),
            E::Super(_) => return self.base(),
            E::ArrayExpression(it) => {
                Node::List(it.elements.iter().map(|it| self.element(it)).collect())
            }
            E::ObjectExpression(it) => {
                Node::Object(it.properties.iter().map(|it| self.property(it)).collect())
            }
            E::ArrowFunctionExpression(it) => return self.arrow(it),
            E::FunctionExpression(it) => return self.function(it, None),
            E::ClassExpression(it) => return self.class(it),
            E::AssignmentExpression(it) => return self.assignment(it),
            E::UpdateExpression(it) => {
                let value = self.out.unknown();
                return self.assign_simply(&it.argument, value);
            }
            E::AwaitExpression(it) => Node::Await(self.expression(&it.argument)),
            E::BinaryExpression(it) => self.binary(it),
            E::LogicalExpression(it) => self.logical(it),
            E::CallExpression(it) => return self.call(it),
            E::NewExpression(it) => {
                let callee = self.expression(&it.callee);
                Node::Call { callee, arguments: self.arguments(&it.arguments) }
            }
            E::TaggedTemplateExpression(it) => {
                let callee = self.expression(&it.tag);
                let mut arguments = vec![self.out.unknown()];
                arguments.extend(it.quasi.expressions.iter().map(|it| self.expression(it)));
                return self.out.call(callee, arguments);
            }
            E::ChainExpression(it) => match &it.expression {
                ChainElement::CallExpression(it) => return self.call(it),
                ChainElement::TSNonNullExpression(it) => return self.expression(&it.expression),
                other => return self.member(other.to_member_expression()),
            },
            E::ConditionalExpression(it) => Node::If {
                test: self.expression(&it.test),
                then: self.branch(|this| this.expression(&it.consequent)),
                otherwise: self.branch(|this| this.expression(&it.alternate)),
            },
            E::ImportExpression(it) => {
                let specifier = self.expression(&it.source);
                return self.out.import_of(specifier);
            }
            E::SequenceExpression(it) => {
                Node::Block(it.expressions.iter().map(|it| self.expression(it)).collect())
            }
            E::UnaryExpression(it) => self.unary(it),
            E::YieldExpression(it) => {
                Node::Yield(self.expression_or(it.argument.as_ref(), Node::Nothing))
            }
            E::JSXElement(_) | E::JSXFragment(_) => {
                let parts = self.parts(|this| walk::walk_expression(this, it));
                return self.out.hand_over(parts);
            }
            _ => Node::Other(self.parts(|this| walk::walk_expression(this, it))),
        };
        self.out.add(node)
    }

    fn template(&mut self, it: &TemplateLiteral) -> Node {
        let mut parts = Vec::new();
        for (at, quasi) in it.quasis.iter().enumerate() {
            let text = quasi.value.cooked.as_ref().map_or("", |text| text.as_str());
            parts.extend((!text.is_empty()).then(|| self.out.text(text)));
            parts.extend(it.expressions.get(at).map(|it| self.expression(it)));
        }
        Node::Join(parts)
    }

    fn unary(&mut self, it: &UnaryExpression) -> Node {
        let operand = self.expression(&it.argument);
        match (it.operator, self.out.module.node(operand)) {
            (UnaryOperator::LogicalNot, _) => Node::Not(operand),
            (UnaryOperator::Void, _) => Node::Block(vec![operand, self.out.nothing()]),
            (UnaryOperator::Typeof, _) => Node::TypeOf(operand),
            (UnaryOperator::UnaryNegation, Node::Number(value)) => Node::Number(-value),
            // `~text.indexOf(part)` asks whether it was found.
            (UnaryOperator::BitwiseNot, Node::Call { .. }) => {
                Node::Comparison(Relation::AtLeast, vec![operand, self.out.add(Node::Number(0.0))])
            }
            _ => Node::Other(vec![operand]),
        }
    }

    fn binary(&mut self, it: &BinaryExpression) -> Node {
        use BinaryOperator as B;
        let (left, right) = (self.expression(&it.left), self.expression(&it.right));
        let compare = |relation| Node::Comparison(relation, vec![left, right]);
        match it.operator {
            B::Equality | B::StrictEquality => Node::Equal(left, right),
            B::Inequality | B::StrictInequality => {
                Node::Not(self.out.add(Node::Equal(left, right)))
            }
            B::LessThan => compare(Relation::Less),
            B::LessEqualThan => compare(Relation::AtMost),
            B::GreaterThan => compare(Relation::Greater),
            B::GreaterEqualThan => compare(Relation::AtLeast),
            B::In => compare(Relation::In),
            B::Instanceof => compare(Relation::Other),
            B::Addition => self.out.join(left, right),
            _ => Node::Other(vec![left, right]),
        }
    }

    fn logical(&mut self, it: &LogicalExpression) -> Node {
        let left = self.expression(&it.left);
        let right = self.branch(|this| this.expression(&it.right));
        match it.operator {
            LogicalOperator::And => Node::And(left, right),
            LogicalOperator::Or => Node::Or(left, right),
            // A falsy left side may also be the result.
            LogicalOperator::Coalesce => {
                let falsy = self.out.add(Node::Bool(false));
                Node::Or(left, self.out.add(Node::Any(vec![right, falsy])))
            }
        }
    }

    pub(super) fn member(&mut self, it: &MemberExpression) -> NodeId {
        let object = self.expression(it.object());
        match it {
            MemberExpression::ComputedMemberExpression(it) => {
                let key = self.expression(&it.expression);
                self.out.index(object, key)
            }
            MemberExpression::PrivateFieldExpression(it) => {
                self.out.member(object, &format!("#{}", it.field.name))
            }
            MemberExpression::StaticMemberExpression(it) => {
                match (self.out.module.node(object), it.property.name.as_str()) {
                    (Node::Global(name), "exports") if name == "module" => {
                        self.out.add(Node::OwnExports)
                    }
                    (_, name) => self.out.member(object, name),
                }
            }
        }
    }

    fn call(&mut self, it: &CallExpression) -> NodeId {
        let callee = self.expression(&it.callee);
        if let Expression::StaticMemberExpression(member) = &it.callee {
            self.out.move_to(member.property.span.start);
        }
        let arguments = self.arguments(&it.arguments);
        self.module_call(callee, &arguments)
            .unwrap_or_else(|| self.out.add(Node::Call { callee, arguments }))
    }

    fn arguments(&mut self, all: &[Argument]) -> Vec<Entry> {
        let read = |it: &Argument| match it {
            Argument::SpreadElement(it) => self.spread(&it.argument),
            it => Entry::plain(self.expression(it.to_expression())),
        };
        all.iter().map(read).collect()
    }

    fn spread(&mut self, it: &Expression) -> Entry {
        Entry { key: Key::Spread, value: self.expression(it) }
    }

    fn element(&mut self, it: &ArrayExpressionElement) -> Entry {
        match it {
            ArrayExpressionElement::SpreadElement(it) => self.spread(&it.argument),
            ArrayExpressionElement::Elision(_) => Entry::plain(self.out.nothing()),
            it => Entry::plain(self.expression(it.to_expression())),
        }
    }

    fn property(&mut self, it: &ObjectPropertyKind) -> Entry {
        let it = match it {
            ObjectPropertyKind::SpreadProperty(it) => return self.spread(&it.argument),
            ObjectPropertyKind::ObjectProperty(it) => it,
        };
        let Some(name) = key_name(&it.key) else {
            let parts = [it.key.as_expression(), Some(&it.value)];
            let parts = parts.into_iter().flatten().map(|it| self.expression(it)).collect();
            return Entry::plain(self.out.add(Node::Block(parts)));
        };
        let mut value = self.named(&name, &it.value);
        if it.kind == PropertyKind::Get {
            value = self.out.add(Node::Getter(value));
        }
        Entry { key: Key::Named(name), value }
    }
}

pub fn key_name(key: &PropertyKey) -> Option<String> {
    key.private_name().map(|name| format!("#{name}")).or_else(|| Some(key.static_name()?.into()))
}
