//! Guards that a framework runs before every request, by its settings or by a file's name.

mod django;

use incisor_project::graph::FileId;
use incisor_project::path::{below, join, split};
use incisor_syntax::outline::{Module, Node, NodeId};
use rustc_hash::FxHashSet;

use super::address::{Address, Request, any};
use super::machine::{Edge, FunctionKey, Machine, To};
use super::passed::Passed;
use super::paths::Unguarded;
use super::signs::Signs;
use super::value::{Arguments, FrameId, Value, ValueId};
use super::vocabulary::{among, has_word, is_about_access};
use super::walk::at_next;

/// Libraries' middleware that lets in only those who are signed in.
const SIGN_IN_MIDDLEWARE: &str =
    "authenticate expressjwt jwt requireAuth requiresAuth ensureLoggedIn basicAuth bearerAuth";
/// How many calls deep the middleware's helpers are read for a refusal.
const MOST_HELPERS: usize = 4;

pub struct Global {
    value: ValueId,
    kind: Kind,
}

enum Kind {
    /// Its `handle`, for the routes in a folder.
    SvelteKit(String),
    /// Its `middleware` or `proxy` for a folder, with the `matcher`.
    Next(String, Option<ValueId>),
    Nest,
    /// What a middleware was called with, and whether the request goes on unless it answers.
    Django {
        is_hook: bool,
    },
    /// Django's `LoginRequiredMiddleware`.
    DjangoLogin,
    /// A default permission of Django REST framework, or a library's middleware on a router.
    Presumed {
        is_python: bool,
    },
}

/// What the global guards do to one request.
pub struct Cover {
    pub passed: Passed,
    /// What they may run.
    pub functions: FxHashSet<FunctionKey>,
    pub signs: Signs,
}

impl<'g> Machine<'g> {
    pub fn globals(&mut self, files: &[FileId]) -> Vec<Global> {
        let mut all = Vec::new();
        for &file in files {
            let Some(frame) = self.module_frame(file) else { continue };
            if self.frame(frame).module.is_python {
                self.in_django_settings(frame, &mut all);
            } else {
                self.by_file_name(frame, &mut all);
                self.registered(frame, &mut all);
            }
        }
        all
    }

    fn by_file_name(&mut self, frame: FrameId, all: &mut Vec<Global>) {
        let module = self.frame(frame).module;
        let (folder, name) = split(self.graph.path(self.frame(frame).file));
        let mut export = |name: &str| Some(self.value(frame, module.exports.get(name)?.value));
        match name.rsplit_once('.').map_or(name, |(stem, _)| stem) {
            "hooks.server" => {
                let mut pending = Vec::from_iter(export("handle"));
                while let Some(value) = pending.pop() {
                    match self.maker(value).filter(|it| self.name_of(it.0) == Some("sequence")) {
                        Some((_, site)) => pending.extend(self.arguments(site).positional),
                        None => all
                            .push(Global { value, kind: Kind::SvelteKit(join(folder, "routes")) }),
                    }
                }
            }
            stem @ ("middleware" | "proxy") => {
                let (value, config) =
                    (export(stem).or_else(|| export("default")), export("config"));
                let matcher = config.map(|config| self.member(config, "matcher"));
                let matcher = matcher.filter(|it| self.name_of(*it).is_none());
                all.extend(
                    value.map(|value| Global { value, kind: Kind::Next(folder.into(), matcher) }),
                );
            }
            _ => {}
        }
    }

    /// `APP_GUARD` and `useGlobalGuards` of NestJS, and a library's middleware in a `use`.
    fn registered(&mut self, top: FrameId, all: &mut Vec<Global>) {
        let module = self.frame(top).module;
        for node in 0..module.nodes.len() as NodeId {
            let (given, is_nest): (Vec<_>, _) = match module.node(node) {
                Node::Object(entries)
                    if entries.iter().any(|it| {
                        it.is_named("provide") && module.last_name(it.value) == Some("APP_GUARD")
                    }) =>
                {
                    (entries.iter().filter(|it| !it.is_named("provide")).collect(), true)
                }
                Node::Call { callee, arguments } => match module.last_name(*callee) {
                    Some("useGlobalGuards") => (arguments.iter().collect(), true),
                    Some("use") => {
                        let name = |node| module.last_name(node).unwrap_or_default();
                        let named =
                            arguments.iter().filter(|it| among(SIGN_IN_MIDDLEWARE, name(it.value)));
                        (named.collect(), false)
                    }
                    _ => continue,
                },
                _ => continue,
            };
            for entry in given {
                let frame = self.frame_of(function_around(module, node), top);
                let value = self.value(frame, entry.value);
                if is_nest {
                    all.push(Global { value, kind: Kind::Nest });
                } else if self.package_of(value).is_some() {
                    all.push(Global { value, kind: Kind::Presumed { is_python: false } });
                }
            }
        }
    }

    pub fn cover(&mut self, globals: &[Global], path: &Unguarded) -> Cover {
        let mut cover = Cover {
            passed: Passed::NOTHING,
            functions: FxHashSet::default(),
            signs: Signs::default(),
        };
        for global in globals {
            let passed = self.apply(global, path, &mut cover);
            cover.passed =
                cover.passed.and(&passed.filter(Passed::is_reached).unwrap_or(Passed::NOTHING));
        }
        cover
    }

    /// What is surely passed after it. `None` if it may not run for this request.
    fn apply(&mut self, global: &Global, path: &Unguarded, cover: &mut Cover) -> Option<Passed> {
        let (entry, value) = (path.entry, global.value);
        let (file, module) = (self.graph.path(entry.file), self.graph.module(entry.file).ok()?);
        let is_request = self.is_request(entry);
        let request = |address| Request { address, ..Request::default() };
        match &global.kind {
            Kind::SvelteKit(routes) => {
                let (folder, name) = split(below(file, routes).filter(|_| is_request)?);
                let address = Address::of_folder(folder);
                let is_layout = name.starts_with("+layout");
                let route = (!is_layout).then(|| format!("/{folder}"));
                let address = if is_layout { address.open() } else { address };
                Some(self.probe(value, Request { route, ..request(address) }, false, cover))
            }
            // A server action can be sent to any address.
            Kind::Next(folder, matcher) if !module.serves_exports => {
                let address = next_address(below(file, folder)?)?;
                let is_run = matcher.map_or(Some(true), |it| self.is_matched(it, &address));
                if is_run == Some(false)
                    || path.frames.first().is_some_and(|it| self.frame(*it).function == 0)
                {
                    return None;
                }
                let package = self.package_of(value).unwrap_or_default();
                cover.signs.refuses |= package.contains("auth") || package.contains("clerk");
                let value = if let [inner] = self.wrapped(value)[..] { inner } else { value };
                is_run.and(Some(self.probe(value, request(address), true, cover)))
            }
            Kind::Nest
                if is_request && imports(module, "@nestjs") && !self.is_declared_public(path) =>
            {
                let class = if let Value::Instance { class, .. } = *self.get(value) {
                    class
                } else {
                    value
                };
                let name = match *self.get(class) {
                    Value::Class { id, around } => {
                        &self.frame(around).module.classes[id as usize].name
                    }
                    _ => self.name_of(class).unwrap_or_default(),
                };
                cover.signs.refuses |= is_about_access(name) || has_word(name, "jwt");
                cover.signs.add_name(name);
                let instance = self.instance_of(class).unwrap_or(class);
                if let Some(check) = self.find(instance, "canActivate") {
                    let (_, edges) = self.trial(check, &Arguments::default(), None);
                    self.survey(&edges, cover);
                }
                Some(self.guards_among(&[class]))
            }
            Kind::Django { is_hook } if is_request && module.is_python => {
                let request = request(self.django_address(entry));
                Some(self.probe(value, request, *is_hook, cover))
            }
            Kind::DjangoLogin
                if is_request && module.is_python && !self.is_declared_public(path) =>
            {
                cover.signs.refuses = true;
                Some(self.login_guards())
            }
            Kind::Presumed { is_python } if *is_python == module.is_python => {
                let handler = self.frame(*path.frames.last()?).module;
                cover.signs.refuses |= !is_python || imports(handler, "rest_framework");
                None
            }
            _ => None,
        }
    }

    fn is_matched(&mut self, matcher: ValueId, address: &Address) -> Option<bool> {
        let patterns = match &*self.get(matcher) {
            Value::List(all) => all.clone(),
            _ => vec![matcher],
        };
        any(patterns.into_iter().map(|pattern| {
            let is_conditional =
                ["has", "missing"].iter().any(|key| self.find(pattern, key).is_some());
            let source = self.find(pattern, "source").unwrap_or(pattern);
            let Value::Text(source) = *self.get(source) else { return None };
            address.matches(source).filter(|does| !does || !is_conditional)
        }))
    }

    /// Runs middleware on a request, taking only the branches that its address can take.
    fn probe(
        &mut self,
        value: ValueId,
        request: Request,
        is_hook: bool,
        cover: &mut Cover,
    ) -> Passed {
        let given = Arguments { is_hook, ..Arguments::of(vec![self.request(request)]) };
        self.is_probing = true;
        let (effect, edges) = self.trial(value, &given, None);
        self.is_probing = false;
        self.survey(&edges, cover);
        if is_hook { effect.awaited.no } else { at_next(&edges) }
    }

    fn survey(&self, edges: &[Edge], cover: &mut Cover) {
        let (mut level, mut seen) = (Vec::from_iter(edges), FxHashSet::default());
        for _ in 0..=MOST_HELPERS {
            for edge in std::mem::take(&mut level) {
                let To::Frame(id) = edge.to else { continue };
                if seen.insert(id) {
                    let frame = self.frame(id);
                    cover.functions.insert((frame.file, frame.function));
                    let whole = || Signs::of(frame.module, frame.module.function(frame.function));
                    cover.signs.join(self.probed.get(&id).copied().unwrap_or_else(whole));
                    level.extend(&frame.edges);
                }
            }
        }
    }
}

/// `path` starts from the folder that holds `app` or `pages`.
fn next_address(path: &str) -> Option<Address> {
    let stem = path.rsplit_once('.')?.0;
    match (below(stem, "app").map(split), below(stem, "pages")) {
        (Some((folder, "route" | "page")), _) => Some(Address::of_folder(folder)),
        (_, Some(page)) => Some(Address::of_folder(page.strip_suffix("/index").unwrap_or(page))),
        _ => None,
    }
}

fn imports(module: &Module, package: &str) -> bool {
    module.imports.iter().any(|import| import.specifier.starts_with(package))
}

fn function_around(module: &Module, node: NodeId) -> u32 {
    module.functions.iter().rposition(|it| it.nodes.contains(&node)).unwrap_or(0) as u32
}
