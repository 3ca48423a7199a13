//! How frameworks call what is registered with them, and what lets a request go on.

use incisor_syntax::outline::NodeId;

use super::machine::{Edge, Machine, To};
use super::passed::Passed;
use super::value::{Arguments, NEXT, UNKNOWN, Value, ValueId};
use super::vocabulary::{VERBS, among};
use super::walk::at_next;
use incisor_project::graph::FileId;

/// Dependencies of dependencies are followed this deep.
const MOST_DEPENDENCIES: u32 = 8;
pub const VIEW_ACTIONS: &str = "list create retrieve update partial_update destroy perform_create \
    perform_update perform_destroy form_valid get_queryset get_object get_context_data";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The request goes on when it calls `next`.
    Middleware,
    /// The request goes on unless it answers, or when it calls `done`.
    Hook,
    /// The request goes on unless it throws. Its `Depends` run first.
    Handler,
}

impl<'g> Machine<'g> {
    /// Runs stages one after another. Returns what is passed after the last, and what they call.
    pub fn chain(
        &mut self,
        stages: &[(ValueId, Kind)],
        takes_context: bool,
        file: FileId,
    ) -> (Passed, Vec<Edge>) {
        let mut edges = Vec::new();
        let mut passed = Passed::NOTHING;
        for &(stage, kind) in stages {
            let mut after = Passed::UNREACHED;
            for stage in self.choices(stage) {
                let mut before = passed.clone();
                let mut all = Vec::new();
                if kind == Kind::Handler {
                    self.dependencies_of(stage, 0, &mut all);
                }
                for stage in all.into_iter().chain([stage]) {
                    let (added, own) = self.stage(stage, kind, takes_context, file);
                    let own = own.into_iter().filter(|edge| edge.to != To::Next);
                    edges.extend(own.map(|edge| Edge { passed: edge.passed.and(&before), ..edge }));
                    before = before.and(&added);
                }
                after = after.or(&before);
            }
            passed = after;
        }
        (passed, edges)
    }

    fn stage(
        &mut self,
        stage: ValueId,
        kind: Kind,
        takes_context: bool,
        file: FileId,
    ) -> (Passed, Vec<Edge>) {
        let second = self
            .function(stage)
            .and_then(|(module, it)| Some(&module.binding(it.parameters.get(1)?.binding).name));
        let is_second = takes_context || second.is_some_and(|name| among("next call_next", name));
        let positional = match kind {
            Kind::Handler => Vec::new(),
            _ if is_second => vec![UNKNOWN, NEXT],
            _ => vec![UNKNOWN, UNKNOWN, NEXT],
        };
        let given = Arguments { is_hook: kind == Kind::Hook, ..Arguments::of(positional) };
        let (effect, edges) = self.trial(stage, &given, Some(file));
        let next = at_next(&edges);
        let passed = match kind {
            _ if next.is_reached() => next,
            Kind::Handler => effect.awaited.regardless(),
            Kind::Hook => effect.awaited.no,
            // It never lets the request go on, or does so in a way that cannot be seen.
            Kind::Middleware => self.guards_of(stage),
        };
        (if passed.is_reached() { passed } else { Passed::NOTHING }, edges)
    }

    /// The function in `Depends(function)`.
    pub fn dependency(&mut self, value: ValueId) -> Option<ValueId> {
        if let Value::List(annotated) = &*self.get(value) {
            return annotated.iter().find_map(|it| self.dependency(*it));
        }
        let (callee, site) = self.maker(value)?;
        self.name_of(callee).filter(|name| among("Depends Security", name))?;
        self.arguments(site).values().next()
    }

    /// In the order in which they run.
    fn dependencies_of(&mut self, handler: ValueId, depth: u32, all: &mut Vec<ValueId>) {
        let (id, around) = match *self.get(handler) {
            Value::Function { id, around } if depth < MOST_DEPENDENCIES => (id, around),
            Value::Bound { callee: inner, .. } | Value::Behind { inner, .. } => {
                return self.dependencies_of(inner, depth, all);
            }
            Value::Instance { .. } => {
                let method = self.find(handler, "__call__");
                return method.into_iter().for_each(|it| self.dependencies_of(it, depth + 1, all));
            }
            _ => return,
        };
        let module = self.frame(around).module;
        let parameters = &module.function(id).parameters;
        // A decorator's wrapper shows the signature of the function that it wraps.
        if parameters.iter().any(|it| it.is_rest) {
            self.dependencies_of(self.frame(around).arguments.at(0), depth + 1, all);
        }
        let declared =
            parameters.iter().flat_map(|it| [it.default, module.binding(it.binding).annotation]);
        for node in declared.flatten().collect::<Vec<NodeId>>() {
            let value = self.value(around, node);
            if let Some(dependency) = self.dependency(value).filter(|it| !all.contains(it)) {
                self.dependencies_of(dependency, depth + 1, all);
                all.push(dependency);
            }
        }
    }

    /// `View.as_view()`: any of the class's handlers.
    pub fn views(&mut self, class: ValueId) -> ValueId {
        let (guards, class) = match &*self.get(class) {
            Value::Behind { guards, inner } => (guards.clone(), *inner),
            _ => (Passed::NOTHING, class),
        };
        let instance = self.instance_of(class).unwrap_or(UNKNOWN);
        let names = VERBS
            .split(' ')
            .chain(VIEW_ACTIONS.split_whitespace())
            .chain(["dispatch", "dispatch_request"]);
        let handlers = names.filter_map(|name| self.find(instance, name)).collect();
        let inner = self.any(handlers);
        if guards.guards().is_empty() {
            inner
        } else {
            self.intern(Value::Behind { guards, inner })
        }
    }

    /// A handler of a class-based view runs behind the class's mixins, decorators and permissions.
    pub fn in_view(&mut self, class: ValueId, name: &str, handler: ValueId) -> ValueId {
        let is_handler = among(VERBS, name) || among(VIEW_ACTIONS, name);
        if !is_handler || !self.function(handler).is_some_and(|(module, _)| module.is_python) {
            return handler;
        }
        let mut checks = self.lineage(class).split_off(1);
        let lists = ["decorators", "method_decorators", "permission_classes"];
        checks.extend(lists.into_iter().filter_map(|it| self.find(class, it)));
        checks.extend(self.find(class, "dispatch"));
        let mut guards = self.guards_among(&checks);
        let instance = self.instance_of(class).unwrap_or(UNKNOWN);
        if let Some(dispatch) = self.find(instance, "dispatch") {
            // Its call of `super().dispatch` is what runs the handler.
            let (_, edges) = self.trial(dispatch, &Arguments::default(), None);
            guards = guards.and(
                Some(&at_next(&edges)).filter(|it| it.is_reached()).unwrap_or(&Passed::NOTHING),
            );
        }
        if guards.guards().is_empty() {
            handler
        } else {
            self.intern(Value::Behind { guards, inner: handler })
        }
    }
}
