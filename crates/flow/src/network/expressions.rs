//! The edges and the things that a module's own text shows.

use incisor_project::graph::Imported;
use incisor_syntax::outline::{Entry, Key, Node, NodeId};

use super::fields::{SOME, WHOLE, position};
use super::{Join, Label, Network, Thing, Use, Write};
use crate::library::FOREIGN;
use crate::program::{Unit, Value};
use crate::ssa::{Definition, Test};

impl<'g> Network<'g> {
    /// What hides inherited members, which must be known before anything is read.
    pub(super) fn define(&mut self, unit: &'g Unit<'g>) {
        let own = self.module(Imported::File(unit.path));
        for (name, export) in &unit.module.exports {
            self.define_field(own, name, unit.value(export.value));
        }
        for (node, (kind, _)) in (0..).zip(&unit.module.nodes) {
            let Node::Class(id) = kind else { continue };
            for member in &unit.module.classes[*id as usize].members {
                self.define_field(
                    Thing::Class(unit.place(node)),
                    &member.name,
                    unit.value(member.value),
                );
            }
        }
    }

    pub(super) fn read(&mut self, unit: &'g Unit<'g>) {
        let (module, own) = (unit.module, self.module(Imported::File(unit.path)));
        module.whole.iter().for_each(|it| self.store_in(own, WHOLE, unit.value(it.value)));
        module.stars.iter().for_each(|star| self.watch(unit.value(*star), Use::Parent(own)));
        for (local, extra) in (module.nodes.len() as u32..).zip(&unit.ssa.extras) {
            let into = unit.value(local);
            match &extra.definition {
                Definition::Any(all) => self.merge(unit, all, into),
                Definition::Checked { value, .. } => {
                    self.connect(unit.value(*value), into, Label::Checked);
                }
                Definition::Given(_) => {}
            }
        }
        (0..module.functions.len() as u32).for_each(|id| self.frame(unit, id));
        for node in 0..module.nodes.len() as NodeId {
            if unit.ssa.resolve(node) == node {
                self.expression(unit, node, own);
            } else if let Node::Decorated { decorator, target } = module.node(node) {
                self.decorated.insert(unit.value(*decorator), unit.value(*target));
            }
        }
    }

    fn merge(&mut self, unit: &Unit, all: &[NodeId], into: Value) {
        all.iter().for_each(|from| self.connect(unit.value(*from), into, Label::Same));
    }

    fn frame(&mut self, unit: &'g Unit<'g>, id: u32) {
        let routine = unit.routine(id);
        self.merge(unit, &routine.function.returns, routine.result());
        if let Some(this) = routine.function.receiver {
            let into = routine.receiver();
            match unit.module.binding(this).annotation {
                Some(class) => self.watch(unit.value(class), Use::Instance { into }),
                None => self.add(into, Thing::Function(unit.callee(id))),
            }
        }
        if routine.frame.uses_arguments {
            let all = unit.value(routine.frame.arguments());
            self.add(all, Thing::List(all));
        }
        for (at, parameter) in routine.function.parameters.iter().enumerate() {
            let into = routine.parameter(at);
            self.merge(unit, parameter.default.as_slice(), into);
            let annotation = routine.annotation(at);
            annotation.iter().for_each(|it| self.watch(unit.value(*it), Use::Instance { into }));
            // As NestJS's `@Query("name")`. A second argument is a pipe, which converts the value.
            let is_plain = |it: &&NodeId| matches!(unit.module.node(**it), Node::Call { arguments, .. } if arguments.len() < 2);
            for decorator in parameter.decorators.iter().filter(is_plain) {
                if !annotation.is_some_and(|it| crate::sources::is_scalar(unit.module, it)) {
                    self.connect(unit.value(*decorator), into, Label::Same);
                }
            }
            if parameter.is_rest {
                self.add(into, Thing::List(into));
            } else if parameter.takes_keywords {
                self.add(into, Thing::Object(into));
            }
        }
        for (at, of) in crate::sources::handler_types(self.libraries, routine) {
            self.name(routine.parameter(at), of);
        }
    }

    fn expression(&mut self, unit: &'g Unit<'g>, node: NodeId, own: Thing) {
        let (module, into) = (unit.module, unit.place(node));
        let language = self.libraries.language(module.is_python);
        match module.node(node) {
            Node::Pattern { .. } => self.add(into, Thing::Pattern(into)),
            Node::Function(id) => self.add(into, Thing::Function(unit.callee(*id))),
            Node::OwnExports => self.import(own, into),
            Node::Global(name) => {
                if module.is_python && !module.stars.is_empty() {
                    self.load_from(own, name, into);
                }
                self.load_from(Thing::Api(language.root("$global").unwrap_or(FOREIGN)), name, into);
            }
            Node::Import(at) => self.imported(unit, *at as usize, into),
            Node::Member { object, name } => {
                let guess = language.root("*").and_then(|any| self.libraries.api(any).member(name));
                guess.into_iter().for_each(|api| self.name(into, api));
                match &**name {
                    "length" | "size" | "byteLength" => {}
                    _ => self.load(unit.value(*object), name, into),
                }
            }
            Node::Index { object, key } => self.index(unit, *object, *key, into),
            Node::KeyOf(object) => self.connect(unit.value(*object), into, Label::Part),
            Node::Call { callee, arguments } => self.call(unit, node, *callee, arguments),
            Node::Getter(function) => {
                if let Some((home, Node::Function(id))) = self.program.node(unit.value(*function)) {
                    let result = home.first_value + home.ssa.frames[*id as usize].result();
                    self.connect(result, into, Label::Same);
                }
            }
            Node::Class(id) => {
                let (class, bases) = (Thing::Class(into), self.field(Thing::Class(into), WHOLE));
                self.add(into, class);
                self.watch(bases, Use::Parent(class));
                for base in &module.classes[*id as usize].bases {
                    self.watch(unit.value(*base), Use::Instance { into: bases });
                }
            }
            Node::Instance(class) => self.watch(unit.value(*class), Use::Instance { into }),
            Node::Object(entries) => self.object(unit, entries, into),
            Node::List(entries) => self.array(unit, entries, into),
            Node::Collect { item, is_map: true, .. } => {
                self.add(into, Thing::Object(into));
                self.store_in(Thing::Object(into), SOME, unit.value(*item));
            }
            Node::Collect { item, .. } => self.list(into, unit.value(*item)),
            Node::Join(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| unit.value(*part)).collect();
                // Python adds lists too.
                for part in parts.iter().filter(|_| module.is_python) {
                    if let Some((_, Node::List(_) | Node::Collect { .. })) =
                        self.program.node(*part)
                    {
                        return parts
                            .iter()
                            .for_each(|part| self.connect(*part, into, Label::Same));
                    }
                }
                self.join(into, Join { parts, is_template: false, call: None });
            }
            Node::Format([template, filling]) => {
                let mut parts = vec![unit.value(*template)];
                match module.node(*filling) {
                    Node::List(all) | Node::Object(all) => {
                        parts.extend(all.iter().map(|entry| unit.value(entry.value)));
                    }
                    _ => parts.push(self.items(unit.value(*filling), true)),
                }
                self.join(into, Join { parts, is_template: true, call: None });
            }
            Node::And(_, right) => self.merge(unit, &[*right], into),
            Node::Or(one, other) | Node::If { then: one, otherwise: other, .. } => {
                self.merge(unit, &[*one, *other], into);
            }
            Node::Any(all) => self.merge(unit, all, into),
            Node::Store { target, value } => self.store(unit, *target, unit.value(*value), own),
            _ => {}
        }
    }

    fn imported(&mut self, unit: &'g Unit<'g>, at: usize, into: Value) {
        let target = unit.targets[at];
        let specifier = &unit.module.imports[at].specifier;
        // A library's own code uses it under the same names as everybody else.
        let api = self.libraries.module(specifier, unit.module.is_python);
        self.validates |= api.is_some_and(|api| self.libraries.api(api).is_validator);
        match target {
            Imported::Foreign | Imported::Missing => self.name(into, api.unwrap_or(FOREIGN)),
            Imported::File(_) | Imported::Folder(_) => {
                let module = self.module(target);
                self.import(module, into);
                api.into_iter().for_each(|api| self.name(into, api));
            }
        }
    }

    fn index(&mut self, unit: &'g Unit<'g>, object: NodeId, key: NodeId, into: Value) {
        let from = unit.value(object);
        match unit.module.node(key) {
            Node::Number(at) if let Some(name) = position(*at as usize).filter(|_| *at >= 0.0) => {
                self.load(from, name, into);
            }
            // A loop's item. Python's loop over a dictionary gives its keys.
            Node::Other(parts) if parts.is_empty() => {
                self.gather(from, into, !unit.module.is_python)
            }
            _ => {
                self.connect(from, into, Label::Item);
                self.watch(from, Use::Items { into, objects: true });
                if !unit.module.is_python && !is_own_key(unit, object, key) {
                    self.connect(unit.value(key), into, Label::Key);
                }
            }
        }
    }

    fn object(&mut self, unit: &'g Unit<'g>, entries: &'g [Entry], into: Value) {
        let thing = Thing::Object(into);
        self.add(into, thing);
        for entry in entries {
            let value = unit.value(entry.value);
            match &entry.key {
                Key::Named(name) => {
                    self.store_in(thing, name, value);
                    let name = Some(&**name);
                    self.note(Write { unit, at: entry.value, object: into, name, value });
                }
                Key::None => self.store_in(thing, SOME, value),
                Key::Spread => {
                    self.connect(value, into, Label::Part);
                    self.watch(value, Use::Parent(thing));
                }
            }
        }
    }

    fn array(&mut self, unit: &'g Unit<'g>, entries: &[Entry], into: Value) {
        self.add(into, Thing::List(into));
        let mut is_counted = true;
        for (at, entry) in entries.iter().enumerate() {
            let mut value = unit.value(entry.value);
            if entry.key == Key::Spread {
                (value, is_counted) = (self.items(value, false), false);
            }
            // Later items have no name of their own, but must not pass for the first ones.
            let name = if is_counted { position(at).unwrap_or("8") } else { SOME };
            self.store_in(Thing::List(into), name, value);
        }
    }

    fn store(&mut self, unit: &'g Unit<'g>, target: NodeId, value: Value, own: Thing) {
        let (object, name) = match unit.module.node(target) {
            Node::OwnExports => return self.store_in(own, WHOLE, value),
            Node::Member { object, name } => (*object, Some(&**name)),
            Node::Index { object, .. } => (*object, None),
            _ => return,
        };
        let object = unit.value(object);
        self.watch(object, Use::Store { name: name.unwrap_or(SOME), from: value, object });
        self.note(Write { unit, at: target, object, name, value });
    }

    fn note(&mut self, write: Write<'g>) {
        let is_fixed = self.program.node(write.value).is_some_and(|(_, node)| {
            matches!(node, Node::Text(_) | Node::Number(_) | Node::Bool(_) | Node::Function(_))
        });
        if write.name.is_none() || !is_fixed {
            self.writes.push(write);
        }
    }
}

/// Whether the key is known to be the object's own, so that reading it gives no prototype.
fn is_own_key(unit: &Unit, object: NodeId, key: NodeId) -> bool {
    let mut value = unit.ssa.resolve(key);
    while let Some(Definition::Checked { value: inner, check }) =
        unit.ssa.extra(value).map(|extra| &extra.definition)
    {
        let check = &unit.ssa.checks[*check as usize];
        if let Test::KeyOf { object: tested, is_own: true } = check.test
            && check.holds
            && unit.ssa.root(tested) == unit.ssa.root(object)
        {
            return true;
        }
        value = *inner;
    }
    false
}
