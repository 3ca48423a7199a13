//! What JavaScript's declarations and assignments write to.

use oxc_ast::ast::{
    AssignmentExpression, AssignmentTarget, AssignmentTargetMaybeDefault, AssignmentTargetProperty,
    BindingPattern, Expression, IdentifierReference, PropertyKey, SimpleAssignmentTarget,
};
use oxc_syntax::operator::AssignmentOperator;

use super::Reader;
use super::expressions::key_name;
use crate::outline::{Node, NodeId};

impl Reader<'_> {
    /// Declares the names of a pattern. Adds its defaults and its writes to `runs`.
    pub(super) fn bind(&mut self, it: &BindingPattern, value: NodeId, runs: &mut Vec<NodeId>) {
        match it {
            BindingPattern::BindingIdentifier(name) => {
                let binding = self.declare(name);
                runs.push(self.out.write(binding, value));
            }
            BindingPattern::ObjectPattern(it) => {
                for property in &it.properties {
                    let part = self.part(value, &property.key);
                    self.bind(&property.value, part, runs);
                }
                it.rest.iter().for_each(|rest| self.bind(&rest.argument, value, runs));
            }
            BindingPattern::ArrayPattern(it) => {
                for (at, element) in it.elements.iter().enumerate() {
                    let part = self.out.member(value, &at.to_string());
                    element.iter().for_each(|element| self.bind(element, part, runs));
                }
                it.rest.iter().for_each(|rest| self.bind(&rest.argument, value, runs));
            }
            BindingPattern::AssignmentPattern(it) => {
                let value = self.or_default(value, &it.right, runs);
                self.bind(&it.left, value, runs);
            }
        }
    }

    fn part(&mut self, whole: NodeId, key: &PropertyKey) -> NodeId {
        match key_name(key) {
            Some(name) => self.out.member(whole, &name),
            None => self.out.item_of(whole),
        }
    }

    fn or_default(&mut self, value: NodeId, it: &Expression, runs: &mut Vec<NodeId>) -> NodeId {
        let default = self.expression(it);
        runs.push(self.out.optional(default));
        self.out.add(Node::Any(vec![value, default]))
    }

    pub(super) fn assignment(&mut self, it: &AssignmentExpression) -> NodeId {
        let name = it.left.get_identifier_name().unwrap_or_default();
        let Some(simple) =
            it.left.as_simple_assignment_target().filter(|_| !it.operator.is_assign())
        else {
            let (value, mut runs) = (self.named(name, &it.right), Vec::new());
            self.assign(&it.left, value, &mut runs);
            runs.push(self.out.add(Node::Assign(value)));
            return self.out.add(Node::Block(runs));
        };
        let (target, mark) = (self.target(simple), self.out.open_branch());
        let right = self.named(name, &it.right);
        let value = match it.operator {
            AssignmentOperator::Addition => self.out.add(Node::Join(vec![target, right])),
            operator if operator.is_logical() => right,
            _ => self.out.add(Node::Other(vec![target, right])),
        };
        if value != right {
            self.out.locate(value, it.span.start, it.span.end);
        }
        self.export_to(target, value);
        let runs = vec![self.out.update(target, value), self.out.add(Node::Assign(value))];
        let block = self.out.add(Node::Block(runs));
        if !it.operator.is_logical() {
            return block;
        }
        self.out.close_branch(mark);
        self.out.add(Node::Any(vec![block, target]))
    }

    /// Reads what is about to be assigned to.
    fn target(&mut self, it: &SimpleAssignmentTarget) -> NodeId {
        match (it, it.as_member_expression(), it.get_expression()) {
            (SimpleAssignmentTarget::AssignmentTargetIdentifier(name), ..) => self.name(name),
            (_, Some(member), _) => self.member(member),
            (_, _, inner) => self.expression_or(inner, Node::Nothing),
        }
    }

    pub(super) fn assign(&mut self, it: &AssignmentTarget, value: NodeId, runs: &mut Vec<NodeId>) {
        match it {
            AssignmentTarget::ArrayAssignmentTarget(it) => {
                for (at, element) in it.elements.iter().enumerate() {
                    let part = self.out.member(value, &at.to_string());
                    element.iter().for_each(|element| self.assign_part(element, part, runs));
                }
                it.rest.iter().for_each(|rest| self.assign(&rest.target, value, runs));
            }
            AssignmentTarget::ObjectAssignmentTarget(it) => {
                for property in &it.properties {
                    match property {
                        AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                            let mut part = self.out.member(value, &it.binding.name);
                            if let Some(default) = &it.init {
                                part = self.or_default(part, default, runs);
                            }
                            runs.push(self.assign_name(&it.binding, part));
                        }
                        AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                            let part = self.part(value, &it.name);
                            self.assign_part(&it.binding, part, runs);
                        }
                    }
                }
                it.rest.iter().for_each(|rest| self.assign(&rest.target, value, runs));
            }
            it => runs.push(self.assign_simply(it.to_simple_assignment_target(), value)),
        }
    }

    fn assign_part(
        &mut self,
        it: &AssignmentTargetMaybeDefault,
        value: NodeId,
        runs: &mut Vec<NodeId>,
    ) {
        if let AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) = it {
            let value = self.or_default(value, &it.init, runs);
            self.assign(&it.binding, value, runs);
        } else {
            self.assign(it.to_assignment_target(), value, runs);
        }
    }

    fn assign_name(&mut self, name: &IdentifierReference, value: NodeId) -> NodeId {
        match self.binding_of(name) {
            Some(binding) => self.out.write(binding, value),
            None => self.out.unknown(),
        }
    }

    /// Returns the write, with what finding the target runs.
    pub(super) fn assign_simply(&mut self, it: &SimpleAssignmentTarget, value: NodeId) -> NodeId {
        let inner = it.get_expression().map(Expression::get_inner_expression);
        if let Some(member) =
            it.as_member_expression().or(inner.and_then(|it| it.as_member_expression()))
        {
            let target = self.member(member);
            return if self.export_to(target, value) {
                self.out.add(Node::Store { target, value })
            } else {
                self.out.store(target, value)
            };
        }
        match (it, inner) {
            (SimpleAssignmentTarget::AssignmentTargetIdentifier(name), _)
            | (_, Some(Expression::Identifier(name))) => self.assign_name(name, value),
            _ => self.out.unknown(),
        }
    }
}
