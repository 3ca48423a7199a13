//! Django's `MIDDLEWARE`, and the addresses of its views.

use incisor_project::graph::{FileId, Imported};
use incisor_syntax::outline::{Module, Node, NodeId};

use super::{Global, Kind};
use crate::mediation::address::Address;
use crate::mediation::entries::Entry;
use crate::mediation::machine::Machine;
use crate::mediation::passed::Passed;
use crate::mediation::value::{Arguments, FrameId, NEXT, Value, ValueId};
use crate::mediation::vocabulary::among;

const LOGIN_MIDDLEWARE: &str = "django.contrib.auth.middleware.LoginRequiredMiddleware";
/// That middleware does for every view what these do for one.
const LOGIN_GUARDS: [&str; 3] = [
    LOGIN_MIDDLEWARE,
    "django.contrib.auth.decorators.login_required",
    "django.contrib.auth.mixins.LoginRequiredMixin",
];
const DEFAULT_PERMISSIONS: [&str; 2] =
    ["rest_framework.permissions.IsAuthenticated", "rest_framework.permissions.IsAdminUser"];
const MOST_INCLUDES: usize = 8;

impl<'g> Machine<'g> {
    pub(super) fn in_django_settings(&mut self, frame: FrameId, all: &mut Vec<Global>) {
        let (file, module) = (self.frame(frame).file, self.frame(frame).module);
        let setting = |name: &str| module.exports.get(name).map(|export| export.value);
        if let Some(node) = setting("REST_FRAMEWORK")
            && DEFAULT_PERMISSIONS.iter().any(|name| texts(module).any(|text| text == *name))
        {
            let value = self.value(frame, node);
            all.push(Global { value, kind: Kind::Presumed { is_python: true } });
        }
        let Some(node) = setting("MIDDLEWARE") else { return };
        let list = self.value(frame, node);
        // Of several lists, only what all of them hold surely runs.
        let mut lists = self.choices(list).into_iter().map(|it| match &*self.get(it) {
            Value::List(items) => items.clone(),
            _ => Vec::new(),
        });
        let first = lists.next().unwrap_or_default();
        let shared = lists.fold(first, |mut shared, other| {
            shared.retain(|item| other.contains(item));
            shared
        });
        for item in shared {
            let Value::Text(name) = *self.get(item) else { continue };
            if name == LOGIN_MIDDLEWARE {
                all.push(Global { value: item, kind: Kind::DjangoLogin });
            } else if let Some(factory) = self.dotted(file, name) {
                self.add_middleware(factory, all);
            }
        }
    }

    fn dotted(&mut self, from: FileId, name: &'g str) -> Option<ValueId> {
        let (module, member) = name.rsplit_once('.')?;
        let target @ Imported::File(_) = self.graph.resolve(from, module) else { return None };
        let module = self.intern(Value::Module(target));
        self.find(module, member)
    }

    /// Django calls a class or a function with what runs the rest.
    fn add_middleware(&mut self, factory: ValueId, all: &mut Vec<Global>) {
        let (arguments, global) = (Arguments::of(vec![NEXT]), |value, is_hook| Global {
            value,
            kind: Kind::Django { is_hook },
        });
        if !matches!(*self.get(factory), Value::Class { .. }) {
            let (guards, inner) = (self.guards_of(factory), self.returned(factory, &arguments));
            return all.push(global(self.intern(Value::Behind { guards, inner }), false));
        }
        let instance = self.intern(Value::Instance { class: factory, arguments });
        all.extend(self.find(instance, "__call__").map(|_| global(instance, false)));
        for hook in ["process_request", "process_view"] {
            let Some(inner) = self.find(instance, hook) else { continue };
            let guards = self.guards_of(factory);
            let is_named = !guards.guards().is_empty();
            let value = if is_named { self.intern(Value::Behind { guards, inner }) } else { inner };
            all.push(global(value, true));
        }
    }

    pub(super) fn login_guards(&mut self) -> Passed {
        LOGIN_GUARDS.iter().fold(Passed::NOTHING, |all, name| {
            let guard = self.package(name, true);
            all.and(&self.guards_of(guard))
        })
    }

    pub(super) fn django_address(&self, entry: &Entry) -> Address {
        let whole = || {
            Some(self.prefix(entry.file, 0)? + entry.url.as_ref()?.trim_start_matches(['/', '^']))
        };
        let path = whole().unwrap_or_default();
        Address::starting(
            path.split(['<', '(', '[', '\\', '$', '.', '…']).next().unwrap_or_default(),
        )
    }

    /// Where the patterns of a file are mounted, if that is one known place.
    fn prefix(&self, file: FileId, depth: usize) -> Option<String> {
        let own = self.graph.module(file).ok()?;
        let is_nested = includes(own)
            .any(|(_, target)| !matches!(own.node(target), Node::Text(_) | Node::Member { .. }));
        let is_translated = own.bindings.iter().any(|it| it.name == "i18n_patterns");
        if depth > MOST_INCLUDES || is_nested || is_translated {
            return None;
        }
        let is_it = |from, module: &Module, node| {
            let path = Imported::File(self.graph.path(file));
            matches!(module.node(node), Node::Text(name) if self.graph.resolve(from, name) == path)
        };
        let mut places = Vec::new();
        for from in self.graph.ids().filter(|it| self.graph.path(*it).ends_with(".py")) {
            let Ok(module) = self.graph.module(from) else { continue };
            let is_root = module
                .bindings
                .iter()
                .filter(|it| it.name == "ROOT_URLCONF")
                .any(|it| it.writes.iter().any(|write| is_it(from, module, write.value)));
            places.extend(is_root.then(|| Some("/".to_owned())));
            for (prefix, _) in includes(module).filter(|(_, target)| is_it(from, module, *target)) {
                let Node::Text(prefix) = module.node(prefix) else { return None };
                places.push(
                    self.prefix(from, depth + 1).map(|it| it + prefix.trim_start_matches('^')),
                );
            }
        }
        places.dedup();
        if let [only] = &places[..] { only.clone() } else { None }
    }
}

fn texts(module: &Module) -> impl Iterator<Item = &str> {
    (0..module.nodes.len() as NodeId).filter_map(|node| match module.node(node) {
        Node::Text(text) => Some(text.as_str()),
        _ => None,
    })
}

/// The two arguments in each `path(prefix, include(target))`.
fn includes(module: &Module) -> impl Iterator<Item = (NodeId, NodeId)> {
    let arguments = |node, names| match module.node(node) {
        Node::Call { callee, arguments } if among(names, module.last_name(*callee)?) => {
            Some(arguments)
        }
        _ => None,
    };
    (0..module.nodes.len() as NodeId).filter_map(move |node| {
        let [prefix, view, ..] = &arguments(node, "path re_path url")?[..] else { return None };
        Some((prefix.value, arguments(view.value, "include")?.first()?.value))
    })
}
