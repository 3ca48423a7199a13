//! What web frameworks run before a handler: middleware, hooks, and those of the routers above.

use incisor_syntax::outline::NodeId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Budget;
use super::machine::Edge;
use super::passed::Passed;
use super::value::{FrameId, ValueId};

/// Routers are followed this many mounts up.
const MOST_MOUNTS: usize = 12;

/// The parts of a URL's path. `None` stands for some that are not known.
pub type Path<'g> = Vec<Option<&'g str>>;

#[derive(Default)]
pub struct Routers<'g> {
    pub routes: Vec<Route<'g>>,
    pub layers: FxHashMap<ValueId, Vec<Layer<'g>>>,
    /// By the router that is mounted.
    pub mounts: FxHashMap<ValueId, Vec<Mount<'g>>>,
    /// The branches that the code being run is in.
    pub branches: Vec<(FrameId, NodeId)>,
    pub count: usize,
}

/// Where and when something was added to a router.
#[derive(Clone)]
pub struct Place<'g> {
    pub router: ValueId,
    pub path: Path<'g>,
    pub frame: FrameId,
    pub order: usize,
    pub branches: Vec<(FrameId, NodeId)>,
}

pub struct Route<'g> {
    pub place: Place<'g>,
    pub method: &'g str,
    pub label: String,
    pub line: u32,
    pub edges: Vec<Edge>,
}

/// Middleware or a hook that passes some guard.
pub struct Layer<'g> {
    pub place: Place<'g>,
    pub passed: Passed,
    pub method: &'g str,
    /// It covers the paths below its own too.
    pub is_prefix: bool,
    /// It also covers the routes that were added before it.
    pub is_hook: bool,
}

pub struct Mount<'g> {
    pub place: Place<'g>,
    pub passed: Passed,
}

impl Routers<'_> {
    /// What every request has passed when it comes to a route. Only `live` frames register.
    pub fn before(&self, route: &Route, live: &FxHashSet<FrameId>, budget: &Budget) -> Passed {
        self.passed_at(&route.place, &route.place.path, route.method, live, &mut Vec::new(), budget)
    }

    fn passed_at(
        &self,
        place: &Place,
        path: &Path,
        method: &str,
        live: &FxHashSet<FrameId>,
        below: &mut Vec<ValueId>,
        budget: &Budget,
    ) -> Passed {
        let applies = |layer: &&Layer| {
            budget.spend(1);
            live.contains(&layer.place.frame)
                && (layer.is_hook || layer.place.order < place.order)
                && place.branches.starts_with(&layer.place.branches)
                && (layer.method == "all" || layer.method == method)
                && covers(&layer.place.path, path, layer.is_prefix)
        };
        let layers = self.layers.get(&place.router).into_iter().flatten().filter(applies);
        let own = layers.fold(Passed::NOTHING, |all, layer| all.and(&layer.passed));
        if below.len() > MOST_MOUNTS || below.contains(&place.router) {
            return own;
        }
        below.push(place.router);
        let mounts = self.mounts.get(&place.router).into_iter().flatten();
        let above = mounts.filter(|it| live.contains(&it.place.frame)).fold(
            Passed::UNREACHED,
            |all, mount| {
                let path = [&mount.place.path[..], path].concat();
                budget.spend(8 + path.len());
                all.or(&mount.passed.and(&self.passed_at(
                    &mount.place,
                    &path,
                    method,
                    live,
                    below,
                    budget,
                )))
            },
        );
        below.pop();
        if above.is_reached() { own.and(&above) } else { own }
    }
}

pub fn path_of(text: &str) -> Path<'_> {
    text.split('/').filter(|part| !part.is_empty()).map(Some).collect()
}

pub fn url_of(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.unwrap_or("…")).collect();
    format!("/{}", parts.join("/"))
}

/// Whether every request for `path` also matches `pattern`.
fn covers(pattern: &Path, path: &Path, is_prefix: bool) -> bool {
    for (at, part) in pattern.iter().enumerate() {
        match (part, path.get(at)) {
            (Some(rest), _) if rest.starts_with(['*', '{', '(']) && rest.contains('*') => {
                return true;
            }
            (Some(part), Some(Some(own))) if part == own || part.starts_with(':') => {}
            (Some(part), Some(Some(own)))
                if part.strip_suffix('*').is_some_and(|it| own.starts_with(it)) =>
            {
                return true;
            }
            _ => return false,
        }
    }
    is_prefix || pattern.len() == path.len()
}
