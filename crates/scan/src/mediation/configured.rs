//! Checks the `[[mediation]]` rules.

use incisor_syntax::outline::NodeId;

use super::guards::Identity;
use super::machine::{Edge, Machine, To};
use super::passed::{GuardId, Passed};
use super::value::{NEXT, UNKNOWN, Value, ValueId};
use super::vocabulary::{COMMON_METHODS, among};
use super::{Analysis, Breach, Rule, Symbol};
use incisor_model::Globs;
use incisor_project::graph::{FileId, Imported};

pub fn check<'g>(
    machine: &mut Machine<'g>,
    files: &[FileId],
    rules: &'g [Rule],
    named: &'g [String],
) -> Analysis {
    let mut analysis = Analysis::default();
    let mut complete = Vec::new();
    for (id, rule) in (0..).zip(rules) {
        let missing = machine.mark(id, rule, files);
        let names = missing.iter().map(|it| format!("`{}#{}`", it.file, it.name));
        analysis.doubts.extend(
            names.map(|it| format!("{}: {it} was not found; correct it in incisor.toml", rule.id)),
        );
        let has_guards = !rule.guards.is_empty() || machine.mark_named(id, named, files);
        if !has_guards {
            let remedy = "correct them in incisor.toml";
            analysis
                .doubts
                .push(format!("{}: none of `guards` under [mutate] was found; {remedy}", rule.id));
        }
        // Without its guards, every path would look unguarded.
        complete.push(has_guards && !rule.guards.iter().any(|guard| missing.contains(&guard)));
    }
    machine.forget_values();
    let (candidates, globals) = (machine.candidates(files), machine.globals(files));
    for (id, rule) in (0..).zip(rules).filter(|(id, _)| complete[*id as usize]) {
        let entry_points = Globs::new(&rule.entry_points).unwrap_or_default();
        let admits = |path: &str| rule.entry_points.is_empty() || entry_points.covers(path);
        if !files.iter().any(|file| admits(machine.graph.path(*file))) {
            analysis.doubts.push(format!("{}: `entry-points` matches no source file", rule.id));
        }
        let entries = machine.entries(&candidates, &|file| admits(machine.graph.path(file)));
        let is_sought = |_, edge: &Edge| match edge.to {
            To::Operation(rule, _) => rule == id,
            To::Doubt(rule, _) => rule.is_none_or(|rule| rule == id),
            _ => false,
        };
        for mut path in machine.unguarded(&entries, id, &is_sought) {
            if machine.cover(&globals, &path).passed.has(id) {
                continue;
            }
            let is_admitted = path.steps.iter().any(|step| admits(&step.file));
            let Some(last) = path.steps.last_mut().filter(|_| is_admitted) else { continue };
            match &path.to {
                To::Operation(_, at) => {
                    let operation = &rule.operations[*at].name;
                    let own = rule.guards.iter().map(|guard| &guard.name);
                    let names = own.chain(named.iter().filter(|_| rule.guards.is_empty()));
                    let guards: Vec<_> = names.map(|name| format!("`{name}`")).collect();
                    last.text = format!("calls `{operation}`");
                    let (entry, file) = (&path.entry.label, machine.graph.path(path.entry.file));
                    analysis.breaches.push(Breach {
                        text: format!(
                            "{}: {entry} in {file} reaches `{operation}` without passing {}.",
                            rule.id,
                            guards.join(" or ")
                        ),
                        subject: format!("{}: {file}: {entry}", rule.id),
                        steps: path.steps,
                    });
                }
                To::Doubt(_, what) => analysis
                    .doubts
                    .push(format!("{}:{}: {what} could hide a path", last.file, last.line)),
                _ => {}
            }
        }
    }
    analysis.need_imports.extend(files);
    analysis
}

impl<'g> Machine<'g> {
    /// Returns the symbols that are not there.
    fn mark(&mut self, id: GuardId, rule: &'g Rule, files: &[FileId]) -> Vec<&'g Symbol> {
        let mut missing = Vec::new();
        for guard in &rule.guards {
            let identities = self.identify(guard, files).0;
            missing.extend(identities.is_empty().then_some(guard));
            self.mark_guard(id, &identities);
        }
        for (at, operation) in rule.operations.iter().enumerate() {
            let (identities, is_method) = self.identify(operation, files);
            missing.extend(identities.is_empty().then_some(operation));
            identities
                .into_iter()
                .for_each(|it| self.marks.operations.entry(it).or_default().push((id, at)));
            let name = operation.name.rsplit('.').next().unwrap_or_default();
            if is_method && !among(COMMON_METHODS, name) {
                self.marks.methods.push((name, id));
            }
        }
        missing
    }

    fn mark_guard(&mut self, id: GuardId, identities: &[Identity]) {
        for identity in identities {
            let known = self.marks.guards.entry(*identity).or_insert(Passed::NOTHING);
            *known = known.and(&Passed::only(id));
        }
    }

    /// Whether any is there. The others may be in a language that is not read here.
    fn mark_named(&mut self, id: GuardId, named: &'g [String], files: &[FileId]) -> bool {
        let all: Vec<_> = named.iter().flat_map(|it| self.identify_by_name(it, files)).collect();
        self.mark_guard(id, &all);
        !all.is_empty()
    }

    /// Whatever any file declares or imports under this name, or under a path that ends in it.
    pub fn identify_by_name(&mut self, name: &'g str, files: &[FileId]) -> Vec<Identity> {
        let first = name.split('.').next().unwrap_or(name);
        let mut all = Vec::new();
        for &file in files {
            let Ok(module) = self.graph.module(file) else { continue };
            // An instance is called `acl` where its class is `Acl`.
            let is_meant = |own: &str| {
                let (own, name) = (own.to_lowercase(), name.to_lowercase());
                own.strip_suffix(&name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            };
            let functions = (0..).zip(&module.functions).filter(|(_, it)| is_meant(&it.name));
            all.extend(functions.map(|(id, _)| Identity::Function(file, id)));
            if module.bindings.iter().any(|it| it.owner == 0 && it.name == first) {
                all.extend(self.identify_in(file, name).0);
            }
        }
        all
    }

    /// What a symbol means, and whether that is a method.
    fn identify(&mut self, symbol: &'g Symbol, files: &[FileId]) -> (Vec<Identity>, bool) {
        let Some(file) = self.graph.id(&symbol.file) else {
            return (Vec::from_iter(self.in_package(symbol, files).map(Identity::Value)), false);
        };
        self.identify_in(file, &symbol.name)
    }

    fn identify_in(&mut self, file: FileId, symbol: &'g str) -> (Vec<Identity>, bool) {
        let Some(frame) = self.module_frame(file) else { return (Vec::new(), false) };
        let (module, mut names) = (self.frame(frame).module, symbol.split('.'));
        let first = names.next().unwrap_or_default();
        let own = self.intern(Value::Module(Imported::File(self.graph.path(file))));
        let declared = module.bindings.iter().position(|it| it.owner == 0 && it.name == first);
        let root = self
            .find(own, first)
            .or_else(|| Some(self.variable(frame, declared? as u32, NodeId::MAX - 1)));
        let value = root.and_then(|root| {
            names.try_fold(root, |holder, name| {
                let is_open = matches!(
                    *self.get(holder),
                    Value::Made { .. } | Value::Part { .. } | Value::Package(_)
                );
                let holder = self.instance_of(holder).unwrap_or(holder);
                if is_open { Some(self.member(holder, name)) } else { self.find(holder, name) }
            })
        });
        let mut all = Vec::new();
        for value in value.map(|it| self.choices(it)).unwrap_or_default() {
            let value = self.bare(value);
            all.extend((value > NEXT).then(|| match *self.get(value) {
                Value::Function { id, around } if self.frame(around).function == 0 => {
                    Identity::Function(self.frame(around).file, id)
                }
                _ => Identity::Value(value),
            }));
        }
        if !all.is_empty() {
            return (all, symbol.contains('.'));
        }
        // A method by its own name, or a function that a factory makes.
        let is_meant = |name: &str| {
            name.strip_suffix(symbol).is_some_and(|it| it.is_empty() || it.ends_with('.'))
        };
        let named = (0..).zip(&module.functions).filter(|(_, it)| is_meant(&it.name));
        (named.map(|(id, _)| Identity::Function(file, id)).collect(), true)
    }

    /// Without what was put around it, which depends on the guards marked so far.
    pub fn bare(&self, value: ValueId) -> ValueId {
        match *self.get(value) {
            Value::Bound { callee: inner, .. } | Value::Behind { inner, .. } => self.bare(inner),
            _ => value,
        }
    }

    /// A member of a package that some file imports.
    fn in_package(&mut self, symbol: &'g Symbol, files: &[FileId]) -> Option<ValueId> {
        let name = symbol.file.trim_start_matches("node:");
        let is_python = files.iter().find_map(|&file| {
            let module = self.graph.module(file).ok()?;
            let mut imports = module.imports.iter().zip(self.graph.targets(file));
            let is_it = |specifier: &str| {
                let specifier = specifier.trim_start_matches("node:");
                specifier == name
                    || module.is_python && specifier.split('.').next() == name.split('.').next()
            };
            imports
                .any(|(it, target)| *target == Imported::Foreign && is_it(&it.specifier))
                .then_some(module.is_python)
        })?;
        let package = self.package(name, is_python);
        Some(symbol.name.split('.').fold(package, |of, name| self.member(of, name)))
            .filter(|it| *it != UNKNOWN)
    }
}
