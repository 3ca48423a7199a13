//! Recognises the calls and decorators that add handlers and middleware to a router.

use incisor_syntax::outline::{Node, NodeId};

use super::machine::{Machine, To, Weight};
use super::passed::Passed;
use super::results::MOST_LINKS;
use super::routers::{Layer, Mount, Path, Place, Route, path_of, url_of};
use super::stages::Kind;
use super::value::{Arguments, UNKNOWN, Value, ValueId};
use super::vocabulary::{VERBS, WEB_PACKAGES, among, is_router_name};
use super::walk::Walk;

const ROUTE_METHODS: &str =
    "route api_route add_url_rule add_api_route add_route websocket ws openapi";
const MOUNT_METHODS: &str = "register register_blueprint include_router mount";
const HOOK_METHODS: &str = "addHook before_request before_app_request middleware";
/// Fastify's hooks that run before the handler.
const EARLY_HOOKS: [&str; 4] = ["onRequest", "preParsing", "preValidation", "preHandler"];
/// The name of the instance that Fastify gives a plugin.
const PLUGIN: &str = "(plugin)";

impl<'g> Machine<'g> {
    pub fn is_router(&mut self, value: ValueId) -> bool {
        match *self.get(value) {
            Value::Part { name, .. } => name == PLUGIN,
            Value::Made { .. } => {
                let makes_routers = |it| {
                    among(
                        "Router Hono OpenAPIHono Flask Quart Sanic Blueprint FastAPI APIRouter Starlette fastify Fastify createServer route basePath withTypeProvider routes use",
                        it,
                    ) || among(WEB_PACKAGES, it)
                        || among(VERBS, it)
                };
                self.maker_name(value).is_some_and(makes_routers)
                    && self.package_of(value).is_some_and(|it| among(WEB_PACKAGES, it))
            }
            _ => false,
        }
    }

    /// The router itself, where `value` is the result of a method that returns it.
    fn router_of(&mut self, mut value: ValueId) -> ValueId {
        for _ in 0..MOST_LINKS {
            let Some((callee, site)) = self.maker(value) else { break };
            let Value::Part { of, name } = *self.get(callee) else { break };
            let is_chained = among(VERBS, name)
                || among("use routes middleware addHook register withTypeProvider basePath", name)
                || name == "route" && self.arguments(site).positional.len() > 1;
            if !is_chained || matches!(*self.get(of), Value::Package(_)) {
                break;
            }
            value = of;
        }
        value
    }

    fn text(&self, value: ValueId) -> Option<&'g str> {
        if let Value::Text(text) = *self.get(value) { Some(text) } else { None }
    }

    /// An option, given by keyword or in an object.
    fn option(&mut self, given: &Arguments<'g>, name: &'g str) -> Option<ValueId> {
        let objects: Vec<_> =
            given.values().filter(|it| matches!(*self.get(*it), Value::Object { .. })).collect();
        given.get(name).or_else(|| objects.into_iter().find_map(|it| self.find(it, name)))
    }

    fn path(&self, value: Option<ValueId>) -> Path<'g> {
        value.map_or_else(Vec::new, |it| self.text(it).map_or_else(|| vec![None], path_of))
    }

    /// The functions that a registration lists, its options' hooks first and its handler last.
    fn stages(&mut self, values: &[ValueId], all: &mut Vec<(ValueId, Kind)>, kind: Kind) {
        self.stages_within(values, all, kind, &mut Vec::new());
    }

    /// `holders` are the lists and options being read, which may hold themselves.
    fn stages_within(
        &mut self,
        values: &[ValueId],
        all: &mut Vec<(ValueId, Kind)>,
        kind: Kind,
        holders: &mut Vec<ValueId>,
    ) {
        for &value in values {
            self.budget.keep::<(ValueId, Kind)>(0);
            if holders.contains(&value) {
                continue;
            }
            holders.push(value);
            match &*self.get(value) {
                Value::List(items) => self.stages_within(items, all, kind, holders),
                Value::Object { .. } => {
                    for name in EARLY_HOOKS {
                        let hooks = self.find(value, name);
                        self.stages_within(hooks.as_slice(), all, Kind::Hook, holders);
                    }
                    all.extend(self.find(value, "handler").map(|it| (it, kind)));
                }
                Value::Made { .. }
                    if self
                        .maker_name(value)
                        .is_some_and(|it| among("compose koa-compose every", it)) =>
                {
                    let parts = self.wrapped(value);
                    self.stages_within(&parts, all, kind, holders);
                }
                _ if self.is_callable(value) => all.push((value, kind)),
                _ => {}
            }
            holders.pop();
        }
    }
}

impl<'g> Walk<'_, 'g> {
    pub fn register_decorated(
        &mut self,
        node: NodeId,
        decorator: NodeId,
        target: ValueId,
        passed: &Passed,
    ) -> bool {
        let (callee, mut given) = match self.module.node(decorator) {
            Node::Call { callee, .. } => (*callee, self.machine.arguments((self.frame, decorator))),
            _ => (decorator, Arguments::default()),
        };
        given.positional.push(target);
        self.module.is_python && self.register(node, callee, &given, passed)
    }

    /// Whether the call `node` is a registration, which is then recorded.
    pub fn register(
        &mut self,
        node: NodeId,
        callee: NodeId,
        given: &Arguments<'g>,
        passed: &Passed,
    ) -> bool {
        let value = self.machine.value(self.frame, callee);
        let Value::Part { of, name } = *self.machine.get(value) else { return false };
        let made = self.machine.intern(Value::Made { frame: self.frame, node });
        if among("FastAPI APIRouter", name) {
            let stages = self.dependencies(given);
            self.add_layer(made, Vec::new(), &stages, true, passed);
            return true;
        }
        if among("path re_path url", name) && self.machine.package_of(of) == Some("django") {
            let view = given.get("view").unwrap_or(given.at(1));
            self.add_route(made, given.at(0), "all", &[(view, Kind::Handler)], passed);
            return true;
        }
        if self.machine.makes_procedure(value) {
            self.add_procedure(node, of, given.at(0), passed);
            return true;
        }
        let is_route = among(VERBS, name) || among(ROUTE_METHODS, name);
        if !is_route && name != "use" && !among(MOUNT_METHODS, name) && !among(HOOK_METHODS, name) {
            return false;
        }
        let router = self.machine.router_of(of);
        let has_url = self.machine.text(given.at(0)).is_some_and(|it| it.starts_with('/'));
        let is_named_so = match self.module.node(callee) {
            Node::Member { object, .. } => {
                self.module.last_name(*object).is_some_and(is_router_name)
            }
            _ => false,
        };
        let is_sub_route = self.machine.maker_name(router) == Some("route");
        if !(is_named_so
            || is_sub_route
            || has_url && name != "register"
            || self.machine.is_router(router))
        {
            return false;
        }
        match name {
            "use" => self.add_middleware(router, given, passed),
            "route"
                if !self.module.is_python && self.machine.weight(given.at(0)) == Weight::None =>
            {
                let (child, path) = (
                    given.positional.get(1).copied().unwrap_or(made),
                    self.machine.path(Some(given.at(0))),
                );
                self.add_mount(router, child, path, Passed::NOTHING);
            }
            _ if is_route => return self.add_handlers(router, name, given, is_sub_route, passed),
            _ if among(MOUNT_METHODS, name) => self.add_child(router, made, name, given, passed),
            _ => {
                let event = self.machine.text(given.at(0));
                if name == "addHook" && !event.is_some_and(|it| EARLY_HOOKS.contains(&it)) {
                    return false;
                }
                let kind = if name == "middleware" { Kind::Middleware } else { Kind::Hook };
                let mut stages = Vec::new();
                self.machine.stages(&given.positional, &mut stages, kind);
                self.add_layer(router, Vec::new(), &stages, true, passed);
            }
        }
        true
    }

    /// FastAPI's `dependencies=[...]`.
    fn dependencies(&mut self, given: &Arguments<'g>) -> Vec<(ValueId, Kind)> {
        let Some(Value::List(all)) =
            given.get("dependencies").map(|it| (*self.machine.get(it)).clone())
        else {
            return Vec::new();
        };
        all.into_iter()
            .filter_map(|it| self.machine.dependency(it))
            .map(|it| (it, Kind::Handler))
            .collect()
    }

    fn add_handlers(
        &mut self,
        router: ValueId,
        name: &'g str,
        given: &Arguments<'g>,
        is_sub_route: bool,
        passed: &Passed,
    ) -> bool {
        let mut stages = self.dependencies(given);
        let views = ["view_func", "endpoint"].into_iter().filter_map(|it| given.get(it));
        let listed: Vec<_> = given.positional.iter().copied().chain(views).collect();
        let kind = if self.module.is_python { Kind::Handler } else { Kind::Middleware };
        self.machine.stages(&listed, &mut stages, kind);
        let url = match self.machine.option(given, "url") {
            _ if is_sub_route => self.machine.intern(Value::Text("")),
            url => url.unwrap_or(given.at(0)),
        };
        if !stages.is_empty() {
            self.add_route(
                router,
                url,
                if among(VERBS, name) { name } else { "any" },
                &stages,
                passed,
            );
        }
        !stages.is_empty()
    }

    fn add_middleware(&mut self, router: ValueId, given: &Arguments<'g>, passed: &Passed) {
        let first = given.at(0);
        let is_path = match &*self.machine.get(first) {
            Value::Text(_) => true,
            Value::List(_) | Value::Unknown | Value::Part { .. } | Value::Parameter(..) => {
                given.positional.len() > 1 && self.machine.weight(first) == Weight::None
            }
            _ => false,
        };
        let paths = match &*self.machine.get(first) {
            Value::List(all) if is_path => {
                all.iter().map(|it| self.machine.path(Some(*it))).collect()
            }
            _ => vec![self.machine.path(Some(first).filter(|_| is_path))],
        };
        for path in paths {
            for &value in given.positional.iter().skip(usize::from(is_path)) {
                let mut stages = Vec::new();
                self.machine.stages(&[value], &mut stages, Kind::Middleware);
                let child = self.machine.router_of(value);
                if stages.is_empty() || self.machine.is_router(child) {
                    self.add_mount(router, child, path.clone(), Passed::NOTHING);
                } else {
                    self.add_layer(router, path.clone(), &stages, false, passed);
                }
            }
        }
    }

    /// A blueprint, an included router or a Fastify plugin.
    fn add_child(
        &mut self,
        router: ValueId,
        made: ValueId,
        name: &str,
        given: &Arguments<'g>,
        passed: &Passed,
    ) {
        let mut child = given.at(usize::from(name == "mount"));
        if name == "register" {
            let mut plugin = child;
            if let Value::Module(_) = *self.machine.get(plugin) {
                plugin = self.machine.member(plugin, "default");
            }
            // `fastify-plugin` lets a plugin's hooks apply to its parent.
            let is_shared = self.machine.package_of(plugin) == Some("fastify-plugin");
            child = if is_shared {
                router
            } else {
                self.machine.intern(Value::Part { of: made, name: PLUGIN })
            };
            self.invoke(plugin, &Arguments::of(vec![child, given.at(1)]), passed);
            if is_shared {
                return;
            }
        }
        let stages = self.dependencies(given);
        let guards = self.add_entry(router, Vec::new(), "all", &stages, passed);
        // A mounted application gets no dependencies from its parent.
        let parent = if name == "mount" && self.module.is_python { made } else { router };
        self.add_mount(parent, child, vec![None], guards);
    }

    pub fn place(&mut self, router: ValueId, path: Path<'g>) -> Place<'g> {
        let routers = &mut self.machine.routers;
        self.machine.budget.keep::<Place>(4 * path.len() + 2 * routers.branches.len());
        routers.count += 1;
        Place {
            router,
            path,
            frame: self.frame,
            order: routers.count,
            branches: routers.branches.clone(),
        }
    }

    /// Makes `stages` an entry point. Returns what a request has passed after them.
    fn add_entry(
        &mut self,
        router: ValueId,
        path: Path<'g>,
        method: &'g str,
        stages: &[(ValueId, Kind)],
        passed: &Passed,
    ) -> Passed {
        let takes_context = self
            .machine
            .package_of(router)
            .is_some_and(|it| it.contains("koa") || it.contains("hono"));
        let (after, edges) = self.machine.chain(stages, takes_context, self.file);
        if !edges.is_empty() {
            let verb =
                if among("all any", method) { "route".into() } else { method.to_uppercase() };
            let (label, place) = (format!("{verb} {}", url_of(&path)), self.place(router, path));
            self.machine.routers.routes.push(Route {
                place,
                method,
                label,
                line: self.line,
                edges,
            });
            self.edge(To::Route(self.machine.routers.routes.len() - 1), passed.clone());
        }
        after
    }

    fn add_route(
        &mut self,
        router: ValueId,
        url: ValueId,
        method: &'g str,
        stages: &[(ValueId, Kind)],
        passed: &Passed,
    ) {
        let path = self.machine.path(Some(url));
        let after = self.add_entry(router, path.clone(), method, stages, passed);
        if !self.module.is_python {
            let place = self.place(router, path);
            self.keep_layer(Layer {
                place,
                passed: after,
                method,
                is_prefix: false,
                is_hook: false,
            });
        }
    }

    fn add_layer(
        &mut self,
        router: ValueId,
        path: Path<'g>,
        stages: &[(ValueId, Kind)],
        is_hook: bool,
        passed: &Passed,
    ) {
        let after = self.add_entry(router, path.clone(), "all", stages, passed);
        let is_prefix = path.is_empty()
            || !self.machine.package_of(router).is_some_and(|it| it.contains("hono"));
        let place = self.place(router, path);
        self.keep_layer(Layer { place, passed: after, method: "all", is_prefix, is_hook });
    }

    fn keep_layer(&mut self, layer: Layer<'g>) {
        if !layer.passed.guards().is_empty() && layer.place.router != UNKNOWN {
            self.machine.routers.layers.entry(layer.place.router).or_default().push(layer);
        }
    }

    fn add_mount(&mut self, router: ValueId, child: ValueId, path: Path<'g>, passed: Passed) {
        let child = match *self.machine.get(child) {
            Value::Module(_) => self.machine.member(child, "default"),
            _ => child,
        };
        for child in self.machine.choices(child) {
            let (child, place) = (self.machine.router_of(child), self.place(router, path.clone()));
            self.machine
                .routers
                .mounts
                .entry(child)
                .or_default()
                .push(Mount { place, passed: passed.clone() });
        }
    }
}
