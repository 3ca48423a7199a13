//! Python's functions, classes and imports.

use ruff_python_ast::{
    Alias, Decorator, Expr, ExprLambda, Parameters, Stmt, StmtClassDef, StmtFunctionDef,
    StmtImportFrom,
};

use super::Reader;
use super::scope::Kind;
use crate::outline::{Binds, Class, Member, Module, Node, NodeId, Parameter};

/// A parameter's name and annotation, and the parameter itself, still without its variable.
type Slot<'a> = (&'a str, Option<NodeId>, Parameter);

impl Reader<'_> {
    pub(super) fn annotation(&mut self, it: &Expr) -> NodeId {
        match it {
            Expr::StringLiteral(text) => self.name(text.value.to_str()),
            it => self.expression(it),
        }
    }

    /// Annotations and defaults belong to the code around the function.
    fn slots<'a>(&mut self, all: Option<&'a Parameters>) -> Vec<Slot<'a>> {
        let read = |it: ruff_python_ast::AnyParameterRef<'a>| {
            let annotation = it.annotation().map(|it| self.annotation(it));
            let default = it.default().map(|it| self.expression(it));
            let [is_rest, takes_keywords] = all.map_or([false; 2], |all| {
                [&all.vararg, &all.kwarg]
                    .map(|rest| rest.iter().any(|rest| rest.name == *it.name()))
            });
            let parameter = Parameter { default, is_rest, takes_keywords, ..Parameter::default() };
            (it.name().as_str(), annotation, parameter)
        };
        all.into_iter().flat_map(Parameters::iter).map(read).collect()
    }

    fn open_body(&mut self, slots: Vec<Slot>, body: &[Stmt]) {
        self.open_scope(Kind::Function, body);
        for (name, annotation, parameter) in slots {
            let binding = self.local(name);
            self.out.module.bindings[binding as usize].annotation = annotation;
            self.out.current().parameters.push(Parameter { binding, ..parameter });
        }
    }

    pub(super) fn lambda(&mut self, it: &ExprLambda) -> NodeId {
        let slots = self.slots(it.parameters.as_deref());
        let outer = self.out.open_function(None, self.lines(it), false);
        self.open_body(slots, &[]);
        let value = self.expression(&it.body);
        let body = vec![self.out.give_back(value)];
        self.close_scope();
        self.out.close_function(outer, body)
    }

    pub(super) fn function(&mut self, it: &StmtFunctionDef) -> NodeId {
        let decorators = self.decorators(&it.decorator_list);
        let mut slots = self.slots(Some(&it.parameters));
        let mut runs: Vec<_> = slots.iter().filter_map(|slot| slot.2.default).collect();
        let gives = it.returns.as_ref().map(|it| self.annotation(it));
        let class = self.scopes.last().and_then(|scope| match scope.kind {
            Kind::Class(class) => Some(class),
            Kind::Function => None,
        });
        let module = &self.out.module;
        let is_static = decorators.iter().any(|it| module.last_name(*it) == Some("staticmethod"));
        if let Some(&Node::Class(at)) = class.map(|class| module.node(class)) {
            self.out.hint = format!("{}.{}", module.classes[at as usize].name, it.name);
        }
        let class = class.filter(|_| !is_static && !slots.is_empty());
        if class.is_some() {
            slots[0].1 = class;
        }
        let outer = self.out.open_function(Some(&it.name), self.lines(it), it.is_async);
        self.out.current().is_declared_boolean =
            gives.is_some_and(|it| self.out.module.last_name(it) == Some("bool"));
        let first = slots.first().map_or("", |slot| slot.0);
        self.open_body(slots, &it.body);
        let method = self.method;
        self.method = class.map(|class| (class, self.local(first))).or(method);
        let body = self.statements(&it.body);
        self.method = method;
        self.close_scope();
        self.out.move_to(it.name.range.start().into());
        let function = self.out.close_function(outer, body);
        runs.push(self.decorate(&it.name, function, decorators));
        self.out.add(Node::Block(runs))
    }

    pub(super) fn class(&mut self, it: &StmtClassDef) -> NodeId {
        let decorators = self.decorators(&it.decorator_list);
        let base = |it: &Expr| self.expression(it.as_subscript_expr().map_or(it, |it| &it.value));
        let bases = it.bases().iter().map(base).collect();
        let at = self.out.module.classes.len();
        let class = Class { name: it.name.to_string(), bases, members: Vec::new() };
        self.out.module.classes.push(class);
        let class = self.out.add(Node::Class(at as u32));
        self.open_scope(Kind::Class(class), &it.body);
        let mut runs = self.statements(&it.body);
        self.out.move_to(it.name.range.start().into());
        for (name, binding) in self.close_scope() {
            let last = self.out.module.binding(binding).writes.last();
            let binds = last.map_or(Binds::Never, |it| binds(&self.out.module, it.value));
            let value = self.out.add(Node::Name(binding));
            self.out.module.classes[at].members.push(Member { name, value, binds });
        }
        runs.push(self.decorate(&it.name, class, decorators));
        self.out.add(Node::Block(runs))
    }

    fn decorators(&mut self, all: &[Decorator]) -> Vec<NodeId> {
        all.iter().map(|it| self.expression(&it.expression)).collect()
    }

    fn decorate(&mut self, name: &str, mut value: NodeId, decorators: Vec<NodeId>) -> NodeId {
        for decorator in decorators.into_iter().rev() {
            self.out.line = self.out.module.line(decorator);
            value = self.out.add(match self.out.module.last_name(decorator) {
                Some("property" | "cached_property") => Node::Getter(value),
                _ => Node::Decorated { decorator, target: value },
            });
        }
        self.introduce(name, value);
        value
    }

    pub(super) fn import(&mut self, it: &Alias) -> NodeId {
        let module = self.out.import(&it.name, self.is_for_types);
        match (&it.asname, it.name.split_once('.')) {
            (Some(name), _) => self.introduce(name, module),
            (None, None) => self.introduce(&it.name, module),
            (None, Some((top, _))) => {
                let package = self.out.import(top, self.is_for_types);
                self.introduce(top, package);
            }
        }
        module
    }

    pub(super) fn import_from(&mut self, it: &StmtImportFrom) -> NodeId {
        let specifier = ".".repeat(it.level as usize) + it.module.as_deref().unwrap_or_default();
        let at = self.out.module.imports.len();
        let module = self.out.import(&specifier, self.is_for_types);
        for alias in &it.names {
            if &alias.name == "*" {
                self.out.module.stars.push(module);
                continue;
            }
            self.out.module.imports[at].names.push(alias.name.to_string());
            let value = self.out.member(module, &alias.name);
            self.introduce(alias.asname.as_ref().unwrap_or(&alias.name), value);
        }
        module
    }
}

fn binds(module: &Module, mut value: NodeId) -> Binds {
    while let Node::Decorated { decorator, target } = module.node(value) {
        match module.last_name(*decorator) {
            Some("staticmethod") => return Binds::Never,
            Some("classmethod") => return Binds::Always,
            _ => value = *target,
        }
    }
    Binds::OnInstances
}
