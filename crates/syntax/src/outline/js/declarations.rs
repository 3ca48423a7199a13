//! JavaScript's variables, functions and classes.

use std::mem;

use oxc_ast::ast::{
    self, ArrowFunctionExpression, BindingPattern, ClassElement, Declaration, Decorator,
    FormalParameters, MethodDefinitionKind, TSNamespaceDeclaration, TSNamespaceDeclarationBody,
    TSType, TSTypeAnnotation, TSTypeName, VariableDeclaration,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::expressions::key_name;
use super::{Reader, This};
use crate::outline::{Binds, Class, Entry, Key, Member, Node, NodeId, Parameter};

impl Reader<'_> {
    pub(super) fn declaration(&mut self, it: &Declaration) -> NodeId {
        match it {
            Declaration::VariableDeclaration(it) => self.variables(it),
            Declaration::FunctionDeclaration(it) => self.function(it, None),
            Declaration::ClassDeclaration(it) => self.class(it),
            Declaration::TSImportEqualsDeclaration(it) => self.import_equals(it),
            Declaration::TSNamespaceDeclaration(it) => self.namespace(it),
            Declaration::TSExternalModuleDeclaration(_) | Declaration::TSGlobalDeclaration(_) => {
                self.out.nothing()
            }
            _ => {
                if let Some(name) = it.id() {
                    self.declare(name);
                }
                self.parts(|this| walk::walk_declaration(this, it));
                self.out.nothing()
            }
        }
    }

    pub(super) fn variables(&mut self, it: &VariableDeclaration) -> NodeId {
        let mut runs = Vec::new();
        for it in &it.declarations {
            let annotation = self.annotation(it.type_annotation.as_deref());
            for name in it.id.get_binding_identifiers() {
                let binding = self.declare(name) as usize;
                let is_whole = it.id.is_binding_identifier();
                self.out.module.bindings[binding].annotation = annotation.filter(|_| is_whole);
            }
            let Some(init) = &it.init else { continue };
            let value = self.named(it.id.get_identifier_name().map_or("", |it| it.as_str()), init);
            self.bind(&it.id, value, &mut runs);
            runs.push(self.out.add(Node::Assign(value)));
        }
        self.out.add(Node::Block(runs))
    }

    fn namespace(&mut self, it: &TSNamespaceDeclaration) -> NodeId {
        let outer = mem::take(&mut self.out.module.exports);
        let runs = match &it.body {
            TSNamespaceDeclarationBody::TSModuleBlock(block) => self.statements(&block.body),
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                let runs = vec![self.namespace(inner)];
                self.export_declared(&inner.id);
                runs
            }
        };
        let inner = mem::replace(&mut self.out.module.exports, outer);
        let entries =
            inner.into_iter().map(|(name, it)| Entry { key: Key::Named(name), value: it.value });
        let (value, binding) =
            (self.out.add(Node::Object(entries.collect())), self.declare(&it.id));
        self.out.hoist(binding, value);
        self.out.add(Node::Block(runs))
    }

    /// The class that a type names, if it names one. A number or a boolean is a `Global`.
    fn annotation(&mut self, it: Option<&TSTypeAnnotation>) -> Option<NodeId> {
        let it = &it?.type_annotation;
        self.parts(|this| this.visit_ts_type(it));
        let choices = match it {
            TSType::TSNumberKeyword(_) => return Some(self.out.add(Node::Global("Number".into()))),
            TSType::TSBooleanKeyword(_) => {
                return Some(self.out.add(Node::Global("Boolean".into())));
            }
            TSType::TSUnionType(union) => &union.types,
            _ => std::slice::from_ref(it),
        };
        choices.iter().find_map(|it| match it {
            TSType::TSTypeReference(it) => Some(self.type_name(&it.type_name)),
            _ => None,
        })
    }

    pub(super) fn type_name(&mut self, it: &TSTypeName) -> NodeId {
        match it {
            TSTypeName::IdentifierReference(name) => self.name(name),
            TSTypeName::QualifiedName(it) => {
                let left = self.type_name(&it.left);
                self.out.member(left, &it.right.name)
            }
            TSTypeName::ThisExpression(_) => self.out.unknown(),
        }
    }

    pub(super) fn function(&mut self, it: &ast::Function, class: Option<NodeId>) -> NodeId {
        let binding = it.id.as_ref().map(|name| self.declare(name));
        let Some(body) = &it.body else { return self.out.nothing() };
        let lines = self.out.lines(it.span.start, it.span.end);
        let name = it.id.as_ref().map(|it| it.name.as_str());
        // Like a promise's, a generator's effects come after the call.
        let outer = self.out.open_function(name, lines, it.r#async || it.generator);
        let this = mem::replace(&mut self.this, This { function: Some(self.out.function), class });
        let mut runs = self.signature(&it.params, it.return_type.as_deref());
        runs.extend(self.statements(&body.statements));
        self.this = this;
        self.out.line = lines.0;
        let value = self.out.close_function(outer, runs);
        binding.into_iter().for_each(|binding| self.out.hoist(binding, value));
        value
    }

    pub(super) fn arrow(&mut self, it: &ArrowFunctionExpression) -> NodeId {
        let lines = self.out.lines(it.span.start, it.span.end);
        let outer = self.out.open_function(None, lines, it.r#async);
        let mut runs = self.signature(&it.params, it.return_type.as_deref());
        if let Some(body) = it.get_function_body() {
            runs.extend(self.statements(&body.statements));
        } else if let Some(body) = it.get_expression() {
            let value = self.expression(body);
            runs.push(self.out.give_back(value));
        }
        self.out.line = lines.0;
        self.out.close_function(outer, runs)
    }

    /// Returns what the parameters run.
    fn signature(
        &mut self,
        all: &FormalParameters,
        gives: Option<&TSTypeAnnotation>,
    ) -> Vec<NodeId> {
        self.out.current().is_declared_boolean =
            gives.is_some_and(|it| is_boolean(&it.type_annotation));
        self.annotation(gives);
        let mut runs = Vec::new();
        for it in &all.items {
            let default = it.initializer.as_ref().map(|it| self.expression(it));
            runs.extend(default.map(|default| self.out.optional(default)));
            let binding = self.parameter(&it.pattern, &mut runs);
            self.out.module.bindings[binding as usize].annotation =
                self.annotation(it.type_annotation.as_deref());
            let decorators = self.decorators(&it.decorators);
            let parameter = Parameter { binding, default, decorators, ..Parameter::default() };
            self.out.current().parameters.push(parameter);
            if let Some(name) = it.pattern.get_identifier_name().filter(|_| it.has_modifier()) {
                let this = self.this();
                let (field, value) =
                    (self.out.member(this, &name), self.out.add(Node::Name(binding)));
                runs.push(self.out.update(field, value));
            }
        }
        if let Some(it) = &all.rest {
            let binding = self.parameter(&it.rest.argument, &mut runs);
            let parameter = Parameter { binding, is_rest: true, ..Parameter::default() };
            self.out.current().parameters.push(parameter);
        }
        runs
    }

    fn parameter(&mut self, pattern: &BindingPattern, runs: &mut Vec<NodeId>) -> u32 {
        if let BindingPattern::BindingIdentifier(name) = pattern {
            return self.declare(name);
        }
        let binding = self.out.binding("");
        let whole = self.out.add(Node::Name(binding));
        self.bind(pattern, whole, runs);
        binding
    }

    pub(super) fn class(&mut self, it: &ast::Class) -> NodeId {
        let name = it.id.as_ref().map_or("default", |it| it.name.as_str());
        let bases = it.heritage_expression().map(|it| self.expression(it)).into_iter().collect();
        let at = self.out.module.classes.len();
        self.out.module.classes.push(Class { name: name.into(), bases, members: Vec::new() });
        let class = self.out.add(Node::Class(at as u32));
        if let Some(name) = &it.id {
            let binding = self.declare(name);
            self.out.hoist(binding, class);
        }
        let shared = self.decorators(&it.decorators);
        let outer = mem::replace(&mut self.this, This { function: None, class: Some(class) });
        let mut runs = Vec::new();
        for element in &it.body.body {
            self.out.move_to(element.span().start);
            let key = element.property_key().and_then(key_name).unwrap_or_default();
            self.out.hint = format!("{name}.{key}");
            let (value, decorators) = match element {
                ClassElement::MethodDefinition(it) if it.value.body.is_some() => {
                    let function = self.function(&it.value, Some(class));
                    let is_getter = it.kind == MethodDefinitionKind::Get;
                    let value =
                        if is_getter { self.out.add(Node::Getter(function)) } else { function };
                    (Some(value), &it.decorators[..])
                }
                ClassElement::PropertyDefinition(it) => {
                    let value = it.value.as_ref().map(|it| self.expression(it));
                    let declared = self.annotation(it.type_annotation.as_deref());
                    let declared = declared.map(|it| self.out.add(Node::Instance(it)));
                    (value.or(declared), &it.decorators[..])
                }
                ClassElement::StaticBlock(it) => {
                    self.out.hint.clear();
                    runs.extend(self.statements(&it.body));
                    continue;
                }
                _ => (None, &[][..]),
            };
            self.out.hint.clear();
            let Some(mut value) = value else { continue };
            let mut decorators = self.decorators(decorators);
            // A decorator of the class speaks for each decorated member, as in NestJS.
            if !decorators.is_empty() {
                decorators.splice(0..0, shared.iter().copied());
            }
            for decorator in decorators.into_iter().rev() {
                value = self.out.add(Node::Decorated { decorator, target: value });
            }
            runs.push(value);
            let member = Member { name: key, value, binds: Binds::Always };
            self.out.module.classes[at].members.push(member);
        }
        self.this = outer;
        runs.push(class);
        self.out.add(Node::Block(runs))
    }

    fn decorators(&mut self, all: &[Decorator]) -> Vec<NodeId> {
        all.iter().map(|it| self.expression(&it.expression)).collect()
    }

    /// `super`.
    pub(super) fn base(&mut self) -> NodeId {
        let callee = self.out.add(Node::Global("super".into()));
        let arguments = self.this.class.into_iter().chain([self.this()]).collect();
        self.out.call(callee, arguments)
    }
}

fn is_boolean(it: &TSType) -> bool {
    match it {
        TSType::TSBooleanKeyword(_) => true,
        TSType::TSTypePredicate(it) => !it.asserts,
        TSType::TSTypeReference(it) => {
            it.type_arguments.as_ref().is_some_and(|all| all.params.iter().all(is_boolean))
        }
        _ => false,
    }
}
