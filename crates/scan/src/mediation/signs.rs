//! What the words in and around a handler show: that it serves requests, is meant to be public, or
//! checks access in a way of its own.

use std::collections::BTreeSet;

use incisor_syntax::outline::{Function, Module, Node, NodeId};

use super::entries::Entry;
use super::machine::{Machine, To};
use super::paths::Unguarded;
use super::stages::VIEW_ACTIONS;
use super::value::FrameId;
use super::vocabulary::{ROLES, VERBS, among, has_word, is_about_access, is_refusal};

const NEST_HANDLERS: &str = "Get Post Put Patch Delete All Query Mutation";
const NOT_REQUIRED: &str = "login_not_required";
const CALLER: &str = "user session current_user currentUser";
/// A function's decorators are among this many nodes after it.
const MOST_DECORATION: NodeId = 400;

#[derive(Clone, Copy, Default)]
pub struct Signs {
    pub refuses: bool,
    pub names_role: bool,
}

impl Signs {
    pub fn of(module: &Module, function: &Function) -> Self {
        let mut signs = Self::default();
        function.nodes.clone().for_each(|node| signs.add(module, function, node));
        signs
    }

    /// `node` is one of `function`.
    pub fn add(&mut self, module: &Module, function: &Function, node: NodeId) {
        let name = word(module, node).unwrap_or_default();
        let leads_to_login = || {
            let mut all = function.nodes.clone().filter_map(|node| word(module, node));
            all.any(|word| has_word(word, "login signin sign auth"))
        };
        let redirects = matches!(module.node(node), Node::Call { .. })
            && module.last_name(node).is_some_and(|name| has_word(name, "redirect"));
        self.refuses |= is_refusal(module, node) || redirects && leads_to_login();
        self.add_name(name);
    }

    pub fn add_name(&mut self, name: &str) {
        self.names_role |= has_word(name, ROLES);
    }

    pub fn join(&mut self, other: Self) {
        self.refuses |= other.refuses;
        self.names_role |= other.names_role;
    }
}

/// The name or the text that a node spells.
fn word(module: &Module, node: NodeId) -> Option<&str> {
    match module.node(node) {
        Node::Text(text) => Some(text),
        Node::Name(_) | Node::Global(_) | Node::Member { .. } => module.last_name(node),
        _ => None,
    }
}

fn on_line(module: &Module, line: u32) -> impl Iterator<Item = NodeId> {
    (0..module.nodes.len() as NodeId).filter(move |node| module.line(*node) == line)
}

impl<'g> Machine<'g> {
    /// Whether a framework calls it for a request: a route, a controller's method or a view's.
    pub fn is_request(&self, entry: &Entry) -> bool {
        let is_handler = |frame: FrameId| {
            let method = entry.label.trim_matches('`').rsplit_once('.').map(|(_, name)| name);
            match self.frame(frame).module.is_python {
                true => {
                    method.is_some_and(|it| among(VERBS, it) || among(VIEW_ACTIONS, it))
                        && self.is_view(entry)
                }
                false => self.decorators(frame).iter().any(|name| among(NEST_HANDLERS, name)),
            }
        };
        entry.is_route
            || entry.edges.iter().any(|it| matches!(it.to, To::Frame(frame) if is_handler(frame)))
    }

    fn is_view(&self, entry: &Entry) -> bool {
        let Ok(module) = self.graph.module(entry.file) else { return false };
        let class = entry.label.trim_matches('`').split('.').next();
        let bases =
            module.classes.iter().filter(|it| Some(&*it.name) == class).flat_map(|it| &it.bases);
        { bases }
            .any(|base| module.last_name(*base).is_some_and(|name| has_word(name, "view resource")))
    }

    /// The names of the decorators of a frame's function, and for a method, of its class's bases.
    fn decorators(&self, frame: FrameId) -> Vec<&'g str> {
        let (module, id) = (self.frame(frame).module, self.frame(frame).function);
        let (function, mut names, mut decorated) = (module.function(id), Vec::new(), None);
        let end = (function.nodes.end + MOST_DECORATION).min(module.nodes.len() as NodeId);
        for node in function.nodes.end..end {
            match module.node(node) {
                Node::Function(own) if *own == id => decorated = Some(node),
                Node::Decorated { decorator, target } if decorated == Some(*target) => {
                    names.extend(module.last_name(*decorator));
                    if let Node::Call { arguments, .. } = module.node(*decorator) {
                        names.extend(arguments.iter().filter_map(|it| module.last_name(it.value)));
                    }
                    decorated = Some(node);
                }
                _ => {}
            }
        }
        let class = function.name.split_once('.').map(|(class, _)| class);
        let bases =
            module.classes.iter().filter(|it| Some(&*it.name) == class).flat_map(|it| &it.bases);
        names.extend(bases.filter_map(|base| module.last_name(*base)));
        names
    }

    /// Whether a decorator takes the handler out from behind the global guards.
    pub fn is_declared_public(&self, path: &Unguarded) -> bool {
        let exempts = |name: &str| {
            [NOT_REQUIRED, "AllowAny"].contains(&name)
                || has_word(name, "public anonymous unprotected unauthenticated")
                || has_word(name, "skip no optional bypass") && has_word(name, "auth jwt guard")
        };
        let is_wrapped = self.graph.module(path.entry.file).is_ok_and(|module| {
            on_line(module, path.entry.line).any(|node| word(module, node) == Some(NOT_REQUIRED))
        });
        is_wrapped
            || path.frames.iter().any(|&frame| {
                let module = self.frame(frame).module;
                // It may be on the method's class.
                let is_method = module.function(self.frame(frame).function).name.contains('.');
                is_method && module.bindings.iter().any(|it| it.name == NOT_REQUIRED)
                    || self.decorators(frame).into_iter().any(exempts)
            })
    }

    /// The checks of access that a path makes or may make, by name.
    pub fn checks_on(&self, path: &Unguarded) -> BTreeSet<&'g str> {
        let (graph, mut names) = (self.graph, BTreeSet::new());
        let name_of = |module: &'g Module, node| match module.node(node) {
            _ if is_refusal(module, node) => Some("(a refusal)"),
            Node::Text(_) => None,
            _ => word(module, node).filter(|name| is_about_access(name)),
        };
        if let Ok(module) = graph.module(path.entry.file) {
            names.extend(on_line(module, path.entry.line).filter_map(|node| name_of(module, node)));
        }
        for (&frame, step) in path.frames.iter().zip(&path.steps[1..]) {
            let module = self.frame(frame).module;
            let nodes = module.function(self.frame(frame).function).nodes.clone();
            names.extend(nodes.clone().filter_map(|node| name_of(module, node)));
            names.extend(self.decorators(frame).into_iter().filter(|name| is_about_access(name)));
            // `remove(req.user.id)` can reach nobody else's data.
            let is_caller = |node| match module.node(node) {
                Node::Member { object, name } if among("id pk userId sub", name) => {
                    module.last_name(*object).is_some_and(|it| among(CALLER, it))
                }
                _ => false,
            };
            let is_own = { nodes }.any(|node| module.line(node) == step.line && is_caller(node));
            names.extend(is_own.then_some("(the caller's own)"));
        }
        names
    }
}
