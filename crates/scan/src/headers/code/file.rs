//! What the checks ask of a file's outline: where a node stands, and which constant a name is.

use std::cell::Cell;

use incisor_syntax::outline::{BindingId, Key, Module, Node, NodeId};
use incisor_syntax::words;

use crate::located::Lines;

const MAX_HOPS: usize = 16;
const MUTATORS: [&str; 8] =
    ["push", "unshift", "append", "extend", "update", "insert", "splice", "setdefault"];

pub struct File<'f> {
    pub module: &'f Module,
    pub source: &'f str,
    lines: Lines<'f>,
    parents: Vec<Option<NodeId>>,
    /// For each variable, where its value is changed in place.
    changes: Vec<Vec<NodeId>>,
    /// Bounds the work on one value, which constants could otherwise multiply.
    pub(super) steps: Cell<usize>,
}

impl<'f> File<'f> {
    pub fn new(module: &'f Module, source: &'f str) -> Self {
        let (parents, changes) =
            (vec![None; module.nodes.len()], vec![Vec::new(); module.bindings.len()]);
        let mut file = Self {
            module,
            source,
            lines: Lines::new(source),
            parents,
            changes,
            steps: Cell::new(0),
        };
        for node in file.nodes() {
            for child in children(module, node) {
                file.parents[child as usize].get_or_insert(node);
            }
            let changed = match module.node(node) {
                Node::Store { target, .. } => *target,
                Node::Member { object, name } if MUTATORS.contains(&name.as_str()) => *object,
                _ => continue,
            };
            if let Node::Name(binding) = module.node(file.root(changed)) {
                file.changes[*binding as usize].push(node);
            }
        }
        file
    }

    pub fn nodes(&self) -> std::ops::Range<NodeId> {
        0..self.module.nodes.len() as NodeId
    }

    pub fn node(&self, node: NodeId) -> &'f Node {
        self.module.node(node)
    }

    /// Empty for a node that stands for no expression.
    pub fn written(&self, node: NodeId) -> &'f str {
        self.module.span(node).map_or("", |span| &self.source[span.range()])
    }

    /// Where it starts.
    pub fn line(&self, node: NodeId) -> u32 {
        self.module
            .span(node)
            .map_or(self.module.line(node), |span| self.line_at(span.start as usize))
    }

    pub fn line_at(&self, offset: usize) -> u32 {
        self.lines.at(offset)
    }

    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.parents[node as usize]
    }

    /// Outwards, each node around it with the child that leads to it.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        let step = |child| Some((self.parent(child)?, child));
        std::iter::successors(step(node), move |(parent, _)| step(*parent))
    }

    /// The nodes of the innermost function around it, or of the whole file.
    pub fn function_around(&self, node: NodeId) -> std::ops::Range<NodeId> {
        let function = self.module.functions.iter().skip(1).rfind(|it| it.nodes.contains(&node));
        function.map_or(self.nodes(), |function| function.nodes.start..function.body)
    }

    /// The variable, key, keyword or member under which `parent` puts `child`.
    pub fn name_given(&self, parent: NodeId, child: NodeId) -> Option<&'f str> {
        match self.node(parent) {
            Node::Write { binding, .. } => Some(&self.module.binding(*binding).name),
            Node::Store { target, .. } if self.module.is_python => Some(self.written(*target)),
            Node::Object(entries) | Node::Call { arguments: entries, .. } => {
                match &entries.iter().find(|entry| entry.value == child)?.key {
                    Key::Named(name) => Some(name),
                    Key::None | Key::Spread => None,
                }
            }
            _ => None,
        }
    }

    /// The `a` of `a.b[c]()`.
    fn root(&self, mut node: NodeId) -> NodeId {
        while let Node::Member { object, .. }
        | Node::Index { object, .. }
        | Node::Call { callee: object, .. } = self.node(node)
        {
            node = *object;
        }
        node
    }

    /// The package that JavaScript has an expression from, or else its first name.
    pub fn package(&self, node: NodeId) -> &'f str {
        let imported = |node| match self.node(self.root(node)) {
            Node::Import(at) if !self.module.is_python => {
                Some(&*self.module.imports[*at as usize].specifier)
            }
            _ => None,
        };
        let root = self.root(node);
        let given = match self.node(root) {
            Node::Name(binding) => self.module.binding(*binding).writes.first().map(|it| it.value),
            _ => Some(root),
        };
        given.and_then(imported).or(self.module.last_name(root)).unwrap_or_default()
    }

    /// The expression that `node` stands for in production, as far as this file tells.
    pub fn resolve(&self, node: NodeId) -> NodeId {
        let hop = |node: &NodeId| match self.node(*node) {
            Node::If { test, then, otherwise } => {
                Some(if self.in_production(*test)? { *then } else { *otherwise })
            }
            Node::Name(binding) => self.constant(*binding, *node),
            _ => None,
        };
        std::iter::successors(Some(node), hop).take(MAX_HOPS).last().unwrap_or(node)
    }

    /// A variable's first value, if `read` surely sees it, and only development changes it.
    fn constant(&self, id: BindingId, read: NodeId) -> Option<NodeId> {
        let binding = self.module.binding(id);
        let (first, later) = binding.writes.split_first()?;
        let parameters = &self.module.function(binding.owner).parameters;
        let mut changes =
            later.iter().map(|write| write.value).chain(self.changes[id as usize].iter().copied());
        let is_constant = !first.is_definition
            && (first.until == NodeId::MAX
                || read < first.until
                || first.function != binding.owner && later.is_empty())
            && (later.is_empty() || !self.module.is_python)
            && parameters.iter().all(|parameter| parameter.binding != id)
            && !changes.any(|change| self.reaches_production(change));
        self.module.span(first.value).filter(|_| is_constant).map(|_| first.value)
    }

    pub fn flag(&self, node: NodeId) -> Option<bool> {
        if let Node::Bool(value) = self.node(self.resolve(node)) { Some(*value) } else { None }
    }

    pub fn is(&self, node: Option<NodeId>, value: bool) -> bool {
        node.and_then(|node| self.flag(node)) == Some(value)
    }

    /// How many names and strings have these words, however they are joined.
    pub fn count(&self, phrase: &str) -> usize {
        let mut names: Vec<&str> = self.module.bindings.iter().map(|it| &*it.name).collect();
        names.extend(self.module.imports.iter().map(|import| &*import.specifier));
        for node in self.nodes() {
            match self.node(node) {
                Node::Text(name) | Node::Global(name) | Node::Member { name, .. } => {
                    names.push(name)
                }
                Node::Object(entries) | Node::Call { arguments: entries, .. } => {
                    names.extend(
                        entries.iter().filter_map(|entry| self.name_given(node, entry.value)),
                    );
                }
                _ => {}
            }
        }
        names.iter().filter(|name| words(name).join("-").contains(phrase)).count()
    }
}

fn children(module: &Module, node: NodeId) -> Vec<NodeId> {
    match module.node(node) {
        Node::Function(id) => vec![module.function(*id).body],
        Node::Call { callee, arguments } => {
            arguments.iter().map(|it| it.value).chain([*callee]).collect()
        }
        Node::Object(entries) | Node::List(entries) => entries.iter().map(|it| it.value).collect(),
        Node::Member { object: inner, .. }
        | Node::Write { value: inner, .. }
        | Node::Case { value: inner, .. }
        | Node::Labelled { body: inner, .. }
        | Node::ComputedImport(inner)
        | Node::Getter(inner)
        | Node::Await(inner)
        | Node::Not(inner)
        | Node::TypeOf(inner)
        | Node::Yield(inner)
        | Node::Assign(inner)
        | Node::Return(inner) => vec![*inner],
        Node::Index { object: one, key: other }
        | Node::Decorated { decorator: one, target: other }
        | Node::Store { target: one, value: other }
        | Node::Format([one, other])
        | Node::And(one, other)
        | Node::Or(one, other)
        | Node::Equal(one, other) => vec![*one, *other],
        Node::If { test, then, otherwise } | Node::Loop { test, round: then, otherwise, .. } => {
            vec![*test, *then, *otherwise]
        }
        Node::Collect { runs: parts, .. }
        | Node::Comparison(_, parts)
        | Node::Join(parts)
        | Node::Other(parts)
        | Node::Block(parts)
        | Node::Any(parts) => parts.clone(),
        Node::Try { body, handlers, finally } => [&handlers[..], &[*body, *finally]].concat(),
        _ => Vec::new(),
    }
}
