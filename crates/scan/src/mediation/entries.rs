//! Chooses the places at which control enters the project.

use incisor_syntax::outline::{FunctionId, NodeId};
use rustc_hash::FxHashSet;

use super::machine::{Edge, Machine, To};
use super::passed::Passed;
use super::routers::url_of;
use super::value::{Arguments, FrameId, UNKNOWN, Value, ValueId};
use super::vocabulary::among;
use incisor_project::graph::FileId;

#[derive(Clone)]
pub struct Entry {
    pub label: String,
    pub file: FileId,
    pub line: u32,
    pub is_route: bool,
    /// The path that its router was given.
    pub url: Option<String>,
    /// With what is passed before them, middleware included.
    pub edges: Vec<Edge>,
}

/// Something that could be called from outside.
pub struct Candidate {
    entry: Entry,
    value: ValueId,
    rank: Rank,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// A module's own code, or a handler by where it is.
    Certain,
    /// It has a name at the top of a file.
    Declared,
    Inner,
}

/// What the entries chosen so far lead to.
#[derive(Default)]
struct Reach {
    frames: FxHashSet<FrameId>,
    functions: FxHashSet<(FileId, FunctionId)>,
    routes: Vec<usize>,
}

impl<'g> Machine<'g> {
    /// Runs all the code of these files.
    pub fn candidates(&mut self, files: &[FileId]) -> Vec<Candidate> {
        let frames: Vec<_> = files.iter().filter_map(|file| self.module_frame(*file)).collect();
        let mut all = Vec::new();
        for &frame in &frames {
            self.summary(frame);
            let edges = vec![Edge {
                to: To::Frame(frame),
                line: 0,
                passed: Passed::NOTHING,
                unless_called: None,
            }];
            let entry = Entry {
                label: "the module's own code".into(),
                file: self.frame(frame).file,
                line: 1,
                is_route: false,
                url: None,
                edges,
            };
            all.push(Candidate { entry, value: UNKNOWN, rank: Rank::Certain });
        }
        let mut seen = FxHashSet::default();
        for &frame in &frames {
            let (file, module) = (self.frame(frame).file, self.frame(frame).module);
            for (name, export) in module
                .exports
                .iter()
                .filter(|it| is_handler(self.graph.path(file), it.0, module.serves_exports))
            {
                let value = self.value(frame, export.value);
                self.offer(
                    value,
                    (name.clone(), file, export.lines.0),
                    Rank::Certain,
                    &mut seen,
                    &mut all,
                );
            }
        }
        for &frame in &frames {
            let (file, module) = (self.frame(frame).file, self.frame(frame).module);
            let own = (0..)
                .zip(&module.bindings)
                .filter(|(_, it)| it.owner == 0 && !it.statements.is_empty());
            let mut named: Vec<_> = own
                .map(|(id, it)| {
                    (
                        it.name.as_str(),
                        it.statements[0].0,
                        self.variable(frame, id, NodeId::MAX - 1),
                    )
                })
                .collect();
            let exports = module
                .exports
                .iter()
                .map(|(name, it)| (name.as_str(), it))
                .chain(module.whole.iter().map(|it| ("default", it)));
            named.extend(exports.map(|(name, it)| (name, it.lines.0, self.value(frame, it.value))));
            for (name, line, value) in named {
                self.offer(value, (name.into(), file, line), Rank::Declared, &mut seen, &mut all);
            }
        }
        for &frame in &frames {
            let (file, module) = (self.frame(frame).file, self.frame(frame).module);
            for (id, function) in (0..).zip(&module.functions).skip(1) {
                let around = self.frame_of(function.parent, frame);
                let value = self.intern(Value::Function { id, around });
                self.offer(
                    value,
                    (function.name.clone(), file, function.lines.0),
                    Rank::Inner,
                    &mut seen,
                    &mut all,
                );
            }
        }
        self.forget_wrapping();
        all
    }

    /// Adds a value if it can be called, and its members if it has any.
    fn offer(
        &mut self,
        value: ValueId,
        (name, file, line): (String, FileId, u32),
        rank: Rank,
        seen: &mut FxHashSet<ValueId>,
        all: &mut Vec<Candidate>,
    ) {
        let home = self.home(value).unwrap_or(file);
        // An import is offered by the file that makes it.
        if rank == Rank::Declared
            && home != file
            && !name.contains('.')
            && self.is_imported(value, home)
            || !seen.insert(value)
        {
            return;
        }
        let (guards, holder) = match &*self.get(value) {
            Value::Behind { guards, inner } if matches!(*self.get(*inner), Value::Class { .. }) => {
                (guards.clone(), *inner)
            }
            _ => (Passed::NOTHING, value),
        };
        let is_marked = self.identities(value).any(|it| self.marks.operations.contains_key(&it));
        match &*self.get(holder) {
            Value::Class { .. } | Value::Instance { .. } | Value::Object { .. }
                if name.matches('.').count() < 3 =>
            {
                let holder = self.instance_of(holder).unwrap_or(holder);
                for (member, mut inner) in self.properties(holder) {
                    if !guards.guards().is_empty() && self.is_callable(inner) {
                        inner = self.intern(Value::Behind { guards: guards.clone(), inner });
                    }
                    self.offer(
                        inner,
                        (format!("{name}.{member}"), file, line),
                        if name == "actions" { rank } else { rank.max(Rank::Declared) },
                        seen,
                        all,
                    );
                }
            }
            Value::Any(choices) => choices
                .iter()
                .for_each(|it| self.offer(*it, (name.clone(), file, line), rank, seen, all)),
            _ if is_marked || self.is_callable(value) => {
                let own = self.function(value).filter(|_| home == file).map(|(_, it)| it.lines.0);
                let label = if name.is_empty() {
                    "a function that nothing calls".into()
                } else {
                    format!("`{name}`")
                };
                let mut edges = self.trial(value, &Arguments::default(), None).1;
                if rank != Rank::Certain
                    && matches!(
                        *self.get(self.unbound(value)),
                        Value::Function { .. } | Value::Part { .. }
                    )
                {
                    edges.retain(|edge| !matches!(edge.to, To::Operation(..)));
                }
                let entry = Entry {
                    label,
                    file,
                    line: own.filter(|it| *it > line).unwrap_or(line),
                    is_route: rank == Rank::Certain,
                    url: None,
                    edges,
                };
                all.push(Candidate { entry, value: self.unbound(value), rank });
            }
            _ => {}
        }
    }

    pub fn unbound(&self, value: ValueId) -> ValueId {
        if let Value::Bound { callee, .. } = *self.get(value) { callee } else { value }
    }

    fn home(&self, value: ValueId) -> Option<FileId> {
        match *self.get(value) {
            Value::Function { around: frame, .. }
            | Value::Class { around: frame, .. }
            | Value::Object { frame, .. }
            | Value::Made { frame, .. } => {
                let frames = std::iter::successors(Some(frame), |it| self.frame(*it).around);
                let site = frames.filter_map(|it| self.frame(it).arguments.site).next();
                Some(site.map_or(self.frame(frame).file, |site| site.0))
            }
            Value::Bound { callee: inner, .. } | Value::Behind { inner, .. } => self.home(inner),
            _ => None,
        }
    }

    /// Whether a value is simply a function, class or object at the top of `home`.
    fn is_imported(&self, value: ValueId, home: FileId) -> bool {
        match *self.get(value) {
            Value::Function { around: frame, .. }
            | Value::Class { around: frame, .. }
            | Value::Object { frame, .. } => {
                self.frame(frame).file == home && self.frame(frame).function == 0
            }
            _ => false,
        }
    }

    fn forget_wrapping(&mut self) {
        let called = &self.called_wrappers;
        for frame in &mut self.frames {
            frame.edges.retain(|edge| edge.unless_called.is_none_or(|it| !called.contains(&it)));
        }
    }

    /// Route handlers, and of the other candidates in the files that `admits`, those that nothing
    /// else leads to.
    pub fn entries(&self, candidates: &[Candidate], admits: &dyn Fn(FileId) -> bool) -> Vec<Entry> {
        let (_, live) = self.choose(candidates, &|_| true, Reach::default());
        let routes = live.routes.iter().map(|at| {
            let route = &self.routers.routes[*at];
            let before = self.routers.before(route, &live.frames, &self.budget);
            let edges = route
                .edges
                .iter()
                .map(|edge| Edge { passed: edge.passed.and(&before), ..edge.clone() });
            let file = self.frame(route.place.frame).file;
            Entry {
                label: route.label.clone(),
                file,
                line: route.line,
                is_route: true,
                url: Some(url_of(&route.place.path)),
                edges: edges.collect(),
            }
        });
        let mut entries: Vec<_> = routes.collect();
        let mut reach = Reach::default();
        entries.iter().for_each(|entry| self.extend(&mut reach, &entry.edges));
        let is_everything = candidates.iter().all(|it| admits(it.entry.file));
        entries.extend(
            self.choose(candidates, admits, if is_everything { Reach::default() } else { reach }).0,
        );
        entries
    }

    fn choose(
        &self,
        candidates: &[Candidate],
        admits: &dyn Fn(FileId) -> bool,
        mut reach: Reach,
    ) -> (Vec<Entry>, Reach) {
        let turn = |it: &&Candidate| match self.callers.get(&it.value) {
            _ if it.rank == Rank::Certain => 0,
            None if it.rank == Rank::Declared => 0,
            Some(files) if it.rank == Rank::Declared && !files.iter().any(|it| admits(*it)) => 1,
            None => 2,
            Some(_) => 3,
        };
        let mut admitted: Vec<_> = candidates.iter().filter(|it| admits(it.entry.file)).collect();
        admitted.sort_by_key(turn);
        let mut entries = Vec::new();
        for candidate in admitted {
            let is_new = |edge: &Edge| match edge.to {
                To::Frame(frame) => {
                    !reach.functions.contains(&(self.frame(frame).file, self.frame(frame).function))
                }
                _ => false,
            };
            let is_plain = matches!(*self.get(candidate.value), Value::Function { around, .. } if self.frame(around).function == 0);
            let is_source = turn(&candidate) == 0 && (candidate.rank == Rank::Certain || !is_plain);
            if is_source || candidate.entry.edges.iter().any(is_new) {
                self.extend(&mut reach, &candidate.entry.edges);
                entries.push(candidate.entry.clone());
            }
        }
        (entries, reach)
    }

    fn extend(&self, reach: &mut Reach, edges: &[Edge]) {
        let mut pending: Vec<_> = edges.iter().collect();
        while let Some(edge) = pending.pop() {
            self.budget.spend(1);
            match edge.to {
                To::Frame(id) if reach.frames.insert(id) => {
                    let frame = self.frame(id);
                    reach.functions.insert((frame.file, frame.function));
                    pending.extend(&frame.edges);
                }
                To::Route(at) => {
                    reach.routes.push(at);
                    pending.extend(&self.routers.routes[at].edges);
                }
                _ => {}
            }
        }
    }
}

/// The exports that Next.js, SvelteKit, Astro and Remix serve.
fn is_handler(path: &str, export: &str, serves_exports: bool) -> bool {
    serves_exports
        || among("GET POST PUT PATCH DELETE HEAD OPTIONS", export) && !path.ends_with(".py")
        || export == "default" && path.contains("pages/api/")
        || among("loader action", export) && path.contains("routes/")
        || among("load actions", export)
            && ["/+page.server.", "/+layout.server."].iter().any(|name| path.contains(name))
}
