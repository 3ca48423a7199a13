//! The members of modules, objects, classes and instances.

use incisor_syntax::outline::{Binds, Key, Module, Node, Store};
use rustc_hash::FxHashSet;

use super::machine::{Frame, Machine};
use super::value::{Arguments, FrameId, NOTHING, UNKNOWN, Value, ValueId};
use incisor_project::graph::{FileId, Imported};

impl<'g> Machine<'g> {
    pub fn member(&mut self, of: ValueId, name: &'g str) -> ValueId {
        self.find(of, name).unwrap_or_else(|| {
            let parts =
                self.choices(of).into_iter().map(|of| self.intern(Value::Part { of, name }));
            let parts = parts.collect();
            self.any(parts)
        })
    }

    /// A member that the project's code gives the value.
    pub fn find(&mut self, of: ValueId, name: &'g str) -> Option<ValueId> {
        self.budget.spend(1);
        if let Some(known) = self.member_values.get(&(of, name)) {
            return *known;
        }
        self.budget.keep::<(ValueId, &str, Option<ValueId>)>(0);
        self.member_values.insert((of, name), None);
        let found = self.look_up(of, name);
        self.member_values.insert((of, name), found);
        found
    }

    fn look_up(&mut self, of: ValueId, name: &'g str) -> Option<ValueId> {
        let (declared, frame) = match &*self.get(of) {
            Value::Nothing => return Some(NOTHING),
            Value::Any(all) => {
                // Otherwise every name would be found in it, and in what was found, without end.
                all.iter().find(|it| self.find(**it, name).is_some())?;
                let all = all.iter().map(|it| self.member(*it, name)).collect();
                return Some(self.any(all));
            }
            Value::Request(request) => return self.of_request(request, name),
            Value::Package(_) => return (name == "default").then_some(of),
            Value::List(items) => return items.get(name.parse::<usize>().ok()?).copied(),
            Value::Behind { inner, .. } => return self.find(*inner, name),
            Value::Super { class, receiver } => return self.inherited(*class, name, *receiver),
            Value::Module(target) => return self.exported(of, *target, name),
            Value::Instance { class, .. } => return self.of_instance(of, *class, name),
            Value::Class { .. } if name == "prototype" => return self.instance_of(of),
            Value::Class { around, .. } => (self.of_class(of, name, of), *around),
            Value::Object { frame, node } => {
                let Node::Object(entries) = self.frame(*frame).module.node(*node) else {
                    return None;
                };
                let found = entries.iter().rev().find_map(|entry| match &entry.key {
                    Key::Named(key) if key == name => Some(self.value(*frame, entry.value)),
                    Key::Spread => {
                        let spread = self.value(*frame, entry.value);
                        self.find(spread, name)
                    }
                    _ => None,
                });
                (found, *frame)
            }
            Value::Function { around: frame, .. } | Value::Made { frame, .. } => (None, *frame),
            Value::Part { of, name: "prototype" } => match *self.get(*of) {
                Value::Function { around, .. } => (None, around),
                _ => return None,
            },
            _ => return None,
        };
        let mut all = self.stored(of, frame, name);
        all.extend(declared);
        let found = (!all.is_empty()).then(|| self.any(all))?;
        Some(if matches!(*self.get(of), Value::Object { .. }) {
            self.bind_if_used(found, of)
        } else {
            found
        })
    }

    /// What the file of `frame` assigns to a property of `object`.
    fn stored(&mut self, object: ValueId, frame: FrameId, name: &str) -> Vec<ValueId> {
        let module = self.frame(frame).module;
        let stores = module.stores.get(name).into_iter().flatten();
        let assigned = |store: &Store| {
            let frame = self.frame_of(store.function, frame);
            let target = self.value(frame, store.object);
            self.choices(target).contains(&object).then(|| self.value(frame, store.value))
        };
        stores.filter_map(assigned).collect()
    }

    fn bind_if_used(&mut self, callee: ValueId, receiver: ValueId) -> ValueId {
        match self.function(callee) {
            Some((_, function)) if function.receiver.is_some() => self.bind(callee, receiver),
            _ => callee,
        }
    }

    /// A value that is no function stays as it is, and so does a method that is already bound.
    pub fn bind(&mut self, callee: ValueId, receiver: ValueId) -> ValueId {
        match *self.get(callee) {
            Value::Function { .. } | Value::Behind { .. } => {
                self.intern(Value::Bound { callee, receiver })
            }
            _ => callee,
        }
    }

    fn exported(
        &mut self,
        module: ValueId,
        target: Imported<'g>,
        name: &'g str,
    ) -> Option<ValueId> {
        let file = if let Imported::File(path) = target { self.graph.id(path) } else { None };
        // `from . import name` in `__init__.py` seems to depend on itself.
        let own = file.and_then(|file| self.export(file, name, &mut Vec::new())).filter(|it| {
            *it != UNKNOWN && !matches!(*self.get(*it), Value::Part { of, .. } if of == module)
        });
        let submodule = || self.graph.submodule(target, name).map(Value::Module);
        let Some(found) = own.or(submodule().filter(|_| own.is_none()).map(|it| self.intern(it)))
        else {
            let frame = self.module_frame(file?)?;
            let stored = self.stored(module, frame, name);
            let whole =
                self.frame(frame).module.whole.map_or(module, |it| self.value(frame, it.value));
            return if name == "default" { Some(whole) } else { stored.last().copied() };
        };
        Some(found)
    }

    fn export(&mut self, file: FileId, name: &'g str, seen: &mut Vec<FileId>) -> Option<ValueId> {
        let frame = self.module_frame(file).filter(|_| !seen.contains(&file))?;
        seen.push(file);
        let module = self.frame(frame).module;
        if let Some(export) = module.exports.get(name) {
            return Some(self.value(frame, export.value));
        }
        let whole = module.whole.map(|it| self.value(frame, it.value));
        let found = whole.and_then(|whole| match &*self.get(whole) {
            // A choice that has no `default` is its own.
            Value::Any(all) if name == "default" => {
                let all = all.iter().map(|it| self.find(*it, name).unwrap_or(*it)).collect();
                Some(self.any(all))
            }
            _ => self.find(whole, name),
        });
        found.or_else(|| self.starred(file, name, seen).filter(|_| name != "default"))
    }

    /// A name that a file has from `export *` or `import *`.
    pub fn starred(
        &mut self,
        file: FileId,
        name: &'g str,
        seen: &mut Vec<FileId>,
    ) -> Option<ValueId> {
        let frame = self.module_frame(file)?;
        self.frame(frame).module.stars.iter().rev().find_map(|star| {
            let source = self.value(frame, *star);
            let Value::Module(Imported::File(path)) = *self.get(source) else {
                return self.find(source, name);
            };
            let file = self.graph.id(path)?;
            let module = self.graph.module(file).ok()?;
            match &module.listed {
                Some(listed) => {
                    listed.iter().any(|it| it == name).then(|| self.member(source, name))
                }
                None if module.is_python && name.starts_with('_') => None,
                None => self.export(file, name, seen),
            }
        })
    }

    pub fn bases(&mut self, class: ValueId) -> Vec<ValueId> {
        let Value::Class { id, around } = *self.get(class) else { return Vec::new() };
        let bases = &self.frame(around).module.classes[id as usize].bases;
        bases.iter().map(|base| self.value(around, *base)).collect()
    }

    /// A class and all those above it, the nearest first.
    pub fn lineage(&mut self, class: ValueId) -> Vec<ValueId> {
        let (mut all, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![class]);
        while let Some(class) = pending.pop() {
            let class =
                if let Value::Behind { inner, .. } = *self.get(class) { inner } else { class };
            if seen.insert(class) {
                all.push(class);
                pending.extend(self.bases(class).into_iter().rev());
            }
        }
        all
    }

    fn declared(&mut self, class: ValueId, name: &str, receiver: ValueId) -> Option<ValueId> {
        let Value::Class { id, around } = *self.get(class) else { return None };
        let members = &self.frame(around).module.classes[id as usize].members;
        let member = members.iter().rfind(|it| it.name == name)?;
        let value = self.value(around, member.value);
        let is_on_class = matches!(*self.get(receiver), Value::Class { .. });
        let binds =
            member.binds == Binds::Always || member.binds == Binds::OnInstances && !is_on_class;
        Some(if binds { self.bind(value, receiver) } else { value })
    }

    fn of_class(&mut self, class: ValueId, name: &str, receiver: ValueId) -> Option<ValueId> {
        self.lineage(class).into_iter().find_map(|it| self.declared(it, name, receiver))
    }

    fn inherited(&mut self, class: ValueId, name: &str, receiver: ValueId) -> Option<ValueId> {
        self.lineage(class).into_iter().skip(1).find_map(|it| self.declared(it, name, receiver))
    }

    fn of_instance(&mut self, instance: ValueId, class: ValueId, name: &'g str) -> Option<ValueId> {
        let method =
            self.of_class(class, name, instance).filter(|it| ![NOTHING, UNKNOWN].contains(it));
        let mut all = Vec::new();
        for class in self.lineage(class) {
            all.extend(self.fields(instance, class, name));
            if let Value::Function { .. } = *self.get(class) {
                let prototype = self.member(class, "prototype");
                all.extend(self.find(prototype, name).map(|it| self.bind(it, instance)));
            }
        }
        all.retain(|it| ![NOTHING, UNKNOWN].contains(it));
        all.extend(method);
        let found = (!all.is_empty()).then(|| self.any(all))?;
        Some(self.in_view(class, name, found))
    }

    /// What the methods of `class` assign to a property of `this` or `self`.
    fn fields(&mut self, instance: ValueId, class: ValueId, name: &str) -> Vec<ValueId> {
        let (Value::Class { around, .. } | Value::Function { around, .. }) = *self.get(class)
        else {
            return Vec::new();
        };
        let (Frame { module, .. }, Value::Instance { arguments, .. }) =
            (self.frame(around), &*self.get(instance))
        else {
            return Vec::new();
        };
        let (module, class): (&Module, _) = (*module, self.get(class));
        let assigned = |store: &Store| {
            let Node::Name(this) = module.node(store.object) else { return None };
            let this = module.binding(*this);
            let method = module.function(this.owner);
            let is_constructor = match (&*class, this.annotation.map(|it| module.node(it))) {
                (Value::Class { id, .. }, Some(Node::Class(own))) if id == own => {
                    method.name.ends_with(".constructor") || method.name.ends_with(".__init__")
                }
                (Value::Function { id, .. }, _) if *id == this.owner && this.name == "this" => true,
                _ => return None,
            };
            let given = if is_constructor { arguments.clone() } else { Arguments::default() };
            let around = self.frame_of(method.parent, around);
            let frame =
                self.enter(this.owner, around, &given.received_by(instance, module.is_python));
            let frame = self.frame_of(store.function, frame);
            Some(self.value(frame, store.value))
        };
        module.stores.get(name).into_iter().flatten().filter_map(assigned).collect()
    }

    /// The members of an object literal, a module or an instance, with their names.
    pub fn properties(&mut self, of: ValueId) -> Vec<(&'g str, ValueId)> {
        let (mut all, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![of]);
        let mut names: Vec<&str> = Vec::new();
        while let Some(holder) = pending.pop() {
            if !seen.insert(holder) {
                continue;
            }
            match *self.get(holder) {
                Value::Object { frame, node } => {
                    let Node::Object(entries) = self.frame(frame).module.node(node) else {
                        continue;
                    };
                    for entry in entries {
                        let value = self.value(frame, entry.value);
                        match &entry.key {
                            Key::Named(name) => all.push((&**name, self.bind_if_used(value, of))),
                            Key::None => all.push(("", value)),
                            Key::Spread => pending.push(value),
                        }
                    }
                }
                Value::Module(Imported::File(path)) => {
                    let Some(frame) = self.graph.id(path).and_then(|it| self.module_frame(it))
                    else {
                        continue;
                    };
                    let module = self.frame(frame).module;
                    names.extend(module.exports.keys().map(String::as_str));
                    let more = module.stars.iter().copied().chain(module.whole.map(|it| it.value));
                    pending.extend(more.map(|it| self.value(frame, it)));
                }
                Value::Instance { class, .. } => pending.extend(self.lineage(class)),
                Value::Class { id, around } => {
                    let members = &self.frame(around).module.classes[id as usize].members;
                    names.extend(members.iter().map(|it| it.name.as_str()));
                }
                _ => {}
            }
        }
        all.extend(names.into_iter().map(|name| (name, self.member(of, name))));
        all
    }

    /// `of[key]`.
    pub fn item(&mut self, of: ValueId, key: ValueId) -> ValueId {
        let all = match (&*self.get(of), &*self.get(key)) {
            (_, Value::Text(name)) => return self.member(of, name),
            (Value::List(items), _) => items.clone(),
            (Value::Any(all), _) => all.iter().map(|it| self.item(*it, key)).collect(),
            (Value::Class { .. }, _) => return of,
            _ => self.properties(of).into_iter().map(|it| it.1).collect(),
        };
        self.any(all)
    }
}
