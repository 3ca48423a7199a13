//! Gathers the definitions of the imported names that some lines use.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use incisor_syntax::outline::{Export, Key, Lines, Module, Node, NodeId};

use super::{FileId, Graph, Imported};

/// A name that is renamed by itself, as in `a = a.b`, would grow without end.
const MOST_MEMBERS: usize = 8;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Context {
    /// The nearest first, each followed by what it uses in its own file. No two overlap.
    pub definitions: Vec<Definition>,
    pub unresolved: Vec<Unresolved>,
}

/// A top-level statement: a definition, or an import or re-export on the way to one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    pub file: String,
    pub name: String,
    pub first_line: u32,
    pub last_line: u32,
    /// How many imports lie between the asking lines and this. Re-exports do not count.
    pub depth: usize,
}

/// An import of what looks like the project's own code, but is not there or does not parse.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unresolved {
    pub file: String,
    pub line: u32,
    pub specifier: String,
}

impl Graph<'_> {
    /// What a file uses from other files, and what that uses, to `depth` imports.
    pub fn definitions(&self, file: &str, depth: usize) -> Context {
        self.definitions_in(file, (1, u32::MAX), depth)
    }

    /// The same for a first and last line. What they use in their own file has depth 0.
    pub fn definitions_in(&self, file: &str, lines: (u32, u32), depth: usize) -> Context {
        let Some(file) = self.id(file) else { return Context::default() };
        let mut search = Search {
            graph: self,
            most_depth: depth,
            asked: (file, lines),
            pending: VecDeque::new(),
            seen: HashSet::new(),
            shown: BTreeSet::new(),
            read: HashSet::new(),
            uses: BTreeMap::new(),
            context: Context::default(),
        };
        search.read(file, lines, 0);
        while let Some(lead) = search.pending.pop_front() {
            if lead.members.len() <= MOST_MEMBERS && search.seen.insert(lead.clone()) {
                search.follow(lead);
            }
        }
        search.context.unresolved.sort();
        search.context.unresolved.dedup();
        search.context
    }
}

/// A value whose definition is wanted, or that of `members` of it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Lead<'g> {
    place: Place<'g>,
    /// The first to be read is last.
    members: Vec<&'g str>,
    depth: usize,
    /// The last import has been counted, and no definition has been met since.
    is_passing: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place<'g> {
    Node(FileId, NodeId),
    Module(Imported<'g>),
}

struct Search<'g, 's> {
    graph: &'g Graph<'s>,
    most_depth: usize,
    asked: (FileId, Lines),
    /// In order of depth.
    pending: VecDeque<Lead<'g>>,
    seen: HashSet<Lead<'g>>,
    shown: BTreeSet<(&'g str, Lines)>,
    read: HashSet<(FileId, Lines)>,
    uses: BTreeMap<FileId, Vec<(u32, NodeId)>>,
    context: Context,
}

impl<'g> Search<'g, '_> {
    fn read(&mut self, file: FileId, lines: Lines, depth: usize) {
        let Some(module) = self.graph.module(file).ok().filter(|_| self.read.insert((file, lines)))
        else {
            return;
        };
        let uses = self.uses.entry(file).or_insert_with(|| uses(module));
        let [first, end] = [lines.0, lines.1.saturating_add(1).max(lines.0)]
            .map(|line| uses.partition_point(|it| it.0 < line));
        for &(_, node) in uses[first..end].iter().rev() {
            let place = Place::Node(file, node);
            self.pending.push_front(Lead { place, members: Vec::new(), depth, is_passing: false });
        }
    }

    fn show(&mut self, file: &'g str, name: &str, (first_line, last_line): Lines, depth: usize) {
        let (asked, lines) = self.asked;
        let is_asked =
            self.graph.path(asked) == file && lines.0 <= first_line && last_line <= lines.1;
        let before = self.shown.range((file, (0, 0))..=(file, (first_line, u32::MAX))).next_back();
        if !is_asked && before.is_none_or(|(_, known)| known.1 < last_line) {
            self.shown.insert((file, (first_line, last_line)));
            let (file, name) = (file.into(), name.into());
            self.context.definitions.push(Definition { file, name, first_line, last_line, depth });
        }
    }

    fn go(&mut self, lead: &Lead<'g>, place: Place<'g>) {
        self.pending.push_front(Lead { place, ..lead.clone() });
    }

    fn follow(&mut self, mut lead: Lead<'g>) {
        let (file, node) = match lead.place {
            Place::Node(file, node) => (file, node),
            Place::Module(target) => return self.enter(lead, target),
        };
        let Ok(module) = self.graph.module(file) else { return };
        match module.node(node) {
            Node::Member { object, name } => {
                lead.members.push(name);
                self.go(&lead, Place::Node(file, *object));
            }
            Node::Await(inner) | Node::Assign(inner) => self.go(&lead, Place::Node(file, *inner)),
            Node::Name(binding) => {
                let binding = module.binding(*binding);
                let values: Vec<_> = binding.writes.iter().map(|write| write.value).collect();
                let statements = if binding.owner == 0 { &binding.statements[..] } else { &[] };
                self.define(&lead, file, &binding.name, statements, &values);
            }
            Node::OwnExports => {
                self.go(&lead, Place::Module(Imported::File(self.graph.path(file))))
            }
            Node::Global(name) if module.is_python => {
                lead.members.push(name);
                module.stars.iter().for_each(|star| self.go(&lead, Place::Node(file, *star)));
            }
            Node::Import(at) => self.cross(lead, file, module, *at as usize),
            _ => {}
        }
    }

    fn cross(&mut self, lead: Lead<'g>, file: FileId, module: &Module, at: usize) {
        let (import, target) = (&module.imports[at], self.graph.targets(file)[at]);
        let depth = lead.depth + usize::from(!lead.is_passing);
        if depth > self.most_depth {
            return;
        }
        let is_broken = match target {
            Imported::File(path) if self.graph.files.is_withheld(path) => false,
            Imported::File(path) => {
                self.graph.id(path).is_some_and(|it| self.graph.module(it).is_err())
            }
            _ => target == Imported::Missing && !import.is_type_only,
        };
        if is_broken || import.names.iter().any(|name| self.graph.lacks(target, name, file)) {
            let (file, specifier) = (self.graph.path(file).into(), import.specifier.clone());
            self.context.unresolved.push(Unresolved { file, line: import.line, specifier });
        }
        let next = Lead { place: Place::Module(target), depth, is_passing: true, ..lead };
        if lead.is_passing { self.pending.push_front(next) } else { self.pending.push_back(next) }
    }

    /// Shows the statements. If they only rename or gather, goes on to the one thing wanted.
    fn define(
        &mut self,
        lead: &Lead<'g>,
        file: FileId,
        name: &str,
        all: &[Lines],
        values: &[NodeId],
    ) {
        let Ok(module) = self.graph.module(file) else { return };
        let mut only_passes = !values.is_empty() && all.len() <= values.len();
        for &value in values {
            match module.node(value) {
                Node::Object(entries)
                    if entries.iter().all(|it| is_reference(module, it.value)) =>
                {
                    let (wanted, rest) = lead.members.split_last().unzip();
                    for entry in entries {
                        let place = Place::Node(file, entry.value);
                        if entry.key == Key::Spread {
                            self.go(lead, place);
                        } else if wanted.is_none_or(|it| *it == "default" || entry.is_named(it)) {
                            let members = rest.unwrap_or_default().to_vec();
                            self.go(&Lead { members, ..lead.clone() }, place);
                        }
                    }
                }
                _ if is_reference(module, value) => self.go(lead, Place::Node(file, value)),
                _ => only_passes = false,
            }
        }
        for &lines in all {
            self.show(self.graph.path(file), name, lines, lead.depth);
            if !only_passes {
                self.read(file, lines, lead.depth);
            }
        }
    }

    fn enter(&mut self, lead: Lead<'g>, target: Imported<'g>) {
        let mut inner = lead.clone();
        let wanted = inner.members.pop();
        if let Some(submodule) = wanted.and_then(|name| self.graph.submodule(target, name)) {
            self.go(&inner, Place::Module(submodule));
        }
        let Imported::File(path) = target else { return };
        // Like a third party's code: even what it goes on to import would tell of it.
        if self.graph.files.is_withheld(path) {
            return;
        }
        let Some(file) = self.graph.id(path) else {
            if let Some(text) = self.graph.files.text(path).ok().filter(|_| path.ends_with(".json"))
            {
                self.show(path, "default", (1, text.lines().count().max(1) as u32), lead.depth);
            }
            return;
        };
        let Ok(module) = self.graph.module(file) else { return };
        let export = |this: &mut Self, lead: &Lead<'g>, name: &str, it: &Export| {
            let own = [it.lines];
            this.define(lead, file, name, &own, &[it.value]);
        };
        if let Some((name, found)) = wanted.and_then(|name| module.exports.get_key_value(name)) {
            return export(self, &inner, name, found);
        }
        if wanted == Some("default") {
            return self.go(&inner, Place::Module(target));
        }
        if wanted.is_none() {
            module.exports.iter().rev().for_each(|(name, it)| export(self, &lead, name, it));
        }
        module.whole.iter().for_each(|it| export(self, &lead, wanted.unwrap_or("default"), it));
        for &star in &module.stars {
            if wanted.is_none_or(|name| self.may_give(file, star, name, &mut HashSet::new())) {
                self.show(path, "*", (module.line(star), module.line(star)), lead.depth);
                self.go(&lead, Place::Node(file, star));
            }
        }
    }

    fn may_give(&self, file: FileId, star: NodeId, name: &str, seen: &mut HashSet<FileId>) -> bool {
        let Ok(&Node::Import(at)) = self.graph.module(file).map(|it| it.node(star)) else {
            return true;
        };
        let target = self.graph.targets(file)[at as usize];
        let Imported::File(path) = target else { return target == Imported::Missing };
        let Some(file) = self.graph.id(path).filter(|file| seen.insert(*file)) else {
            return false;
        };
        self.graph.module(file).map_or(true, |it| {
            it.exports.contains_key(name)
                || it.whole.is_some()
                || it.stars.iter().any(|star| self.may_give(file, *star, name, seen))
        })
    }
}

/// Whether a node is another name for something, and no more.
fn is_reference(module: &Module, mut node: NodeId) -> bool {
    loop {
        match module.node(node) {
            Node::Member { object: inner, .. } | Node::Await(inner) | Node::Assign(inner) => {
                node = *inner
            }
            Node::Name(_) | Node::Import(_) | Node::OwnExports => return true,
            Node::Global(_) => return module.is_python,
            _ => return false,
        }
    }
}

/// The outermost references, by line. Giving an import a name is no use of it.
fn uses(module: &Module) -> Vec<(u32, NodeId)> {
    let mut is_use = vec![false; module.nodes.len()];
    let mut is_import = is_use.clone();
    for (at, (node, _)) in module.nodes.iter().enumerate() {
        match node {
            Node::Name(_) | Node::Global(_) => is_use[at] = true,
            Node::Import(_) => is_import[at] = true,
            Node::Member { object: inner, .. } | Node::Await(inner) => {
                (is_use[at], is_use[*inner as usize]) = (true, false);
                is_import[at] = is_import[*inner as usize];
            }
            Node::Call { callee, .. } if is_import[*callee as usize] => {
                is_use[*callee as usize] = true
            }
            _ => {}
        }
    }
    for write in module.bindings.iter().flat_map(|it| &it.writes) {
        is_use[write.value as usize] &= !is_import[write.value as usize];
    }
    for export in module.exports.values().filter(|_| module.is_python) {
        is_use[export.value as usize] = false;
    }
    let mut all: Vec<_> = (0..is_use.len() as NodeId)
        .filter(|node| is_use[*node as usize])
        .map(|node| (module.line(node), node))
        .collect();
    all.sort_unstable();
    all
}
