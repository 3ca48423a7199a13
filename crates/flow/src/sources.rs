//! Where untrusted data enters, beyond what a path from an import names.

use incisor_project::path::name;
use incisor_syntax::outline::{Module, Node, NodeId};
use rustc_hash::FxHashSet;

use crate::kind::Origin;
use crate::library::{ApiId, Libraries};
use crate::network::{Call, Network, Thing};
use crate::program::{Callee, Routine, Value};

const MOST_DEPTH: usize = 5;
const MOST_BASES: usize = 20;
const SCHEMA_METHODS: [&str; 5] =
    ["parse", "parseAsync", "safeParse", "safeParseAsync", "validate"];
const VERBS: [&str; 6] = ["get", "head", "post", "put", "patch", "delete"];
/// The doubt that a function is meant for callers, if no entry point offers it.
const UNLISTED: u8 = 3;
/// In a route, these let only harmless letters through.
const CONVERTERS: [&str; 4] = ["int", "float", "uuid", "slug"];

pub struct Source {
    pub value: Value,
    pub origin: Origin,
    /// Set for a parameter that the framework or a library's caller fills.
    pub function: Option<Callee>,
    pub doubt: u8,
}

/// The gravest first.
pub fn all(network: &Network) -> Vec<Source> {
    let is_vague = |value| match network.program.node(value) {
        Some((unit, Node::Member { object, .. })) => network.is_vague(unit.value(*object)),
        _ => false,
    };
    let named = network
        .sources
        .iter()
        .filter(|source| !is_vague(source.0))
        .map(|&(value, origin)| Source { value, origin, function: None, doubt: 0 });
    let mut all: Vec<_> = named.collect();
    for call in network.calls.iter().filter(|call| network.apis(call.callee).any(|it| it.is_route))
    {
        let route = call.arguments.iter().find_map(|it| network.text(it.value)).unwrap_or_default();
        for callee in handlers(network, call) {
            all.extend(parameters(network, callee, Origin::RequestText, |routine, at| {
                is_from_route(routine, at, route)
            }));
        }
    }
    for class in network.classes().filter(|class| is_routed(network, *class)) {
        for callee in answers(network, class) {
            all.extend(parameters(network, callee, Origin::RequestText, |_, _| true));
        }
    }
    for unit in network.program.units.iter().filter(|unit| unit.module.serves_exports) {
        for callee in
            unit.module.exports.values().flat_map(|it| network.functions(unit.value(it.value)))
        {
            all.extend(parameters(network, callee, Origin::Request, |_, _| true));
        }
    }
    all.extend(callers(network));
    for source in all.iter_mut().filter(|it| network.validates && it.origin == Origin::Request) {
        source.origin = Origin::RequestText;
    }
    let routines = network.program.callees().map(|callee| network.program.routine(callee));
    let helpers = Vec::from_iter(routines.filter(|it| network.validates && applies_a_schema(*it)));
    all.retain(|it| !it.origin.is_remote() || !helpers.iter().any(|helper| helper.holds(it.value)));
    all.sort_by_key(|source| (source.origin, source.doubt, source.value));
    all
}

/// What a schema returns is trusted, and so is what a helper reads in order to hand it to one.
fn applies_a_schema(routine: Routine) -> bool {
    let module = routine.unit.module;
    routine.filled().any(|at| routine.parameter_name(at) == "schema")
        && routine.function.nodes.clone().any(|node| {
            matches!(module.node(node), Node::Member { object, name }
                if SCHEMA_METHODS.contains(&&**name) && module.last_name(*object) == Some("schema"))
        })
}

/// The functions that a call registers, as its arguments or as a decorator.
pub fn handlers(network: &Network, call: &Call) -> Vec<Callee> {
    let route = call.at(0).and_then(|it| network.text(it));
    let is_route = route.is_some_and(|text| text.is_empty() || text.starts_with('/'));
    let is_sure = network.apis(call.callee).any(|api| api.is_route && !api.is_guess);
    let decorated = network.decorated.get(&call.result).copied().filter(|_| is_route);
    let passed = call.arguments.iter().map(|given| given.value).filter(|_| is_sure);
    let things = decorated.into_iter().chain(passed).flat_map(|value| network.things(value));
    things.flat_map(|thing| answers(network, *thing)).collect()
}

/// A function itself, or a class's methods for the HTTP verbs.
fn answers(network: &Network, thing: Thing) -> Vec<Callee> {
    match thing {
        Thing::Function(callee) => vec![callee],
        Thing::Class(_) => {
            let methods = VERBS.iter().filter_map(|verb| network.known_field(thing, verb));
            methods.flat_map(|method| network.functions(method)).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether a class comes from one whose verbs are given the parts of the address.
fn is_routed(network: &Network, class: Thing) -> bool {
    let mut ancestors = vec![class];
    for _ in 0..MOST_DEPTH {
        ancestors = ancestors.iter().flat_map(|it| network.parents(*it)).copied().collect();
        if ancestors
            .iter()
            .any(|it| matches!(it, Thing::Api(id) if network.libraries.api(*id).is_route))
        {
            return true;
        }
        ancestors.truncate(MOST_BASES);
    }
    false
}

fn parameters<'a>(
    network: &'a Network,
    callee: Callee,
    origin: Origin,
    keep: impl Fn(Routine, usize) -> bool + 'a,
) -> impl Iterator<Item = Source> + 'a {
    let routine = network.program.routine(callee);
    let is_open = move |at: &usize| {
        !routine.annotation(*at).is_some_and(|it| is_scalar(routine.unit.module, it))
            && network.apis(routine.parameter(*at)).all(|api| !api.is_type)
            && keep(routine, *at)
    };
    let all = routine.frame.uses_arguments.then(|| routine.unit.value(routine.frame.arguments()));
    let values = routine.filled().filter(is_open).map(move |at| routine.parameter(at));
    values.chain(all).map(move |value| Source { value, origin, function: Some(callee), doubt: 0 })
}

pub fn is_scalar(module: &Module, annotation: NodeId) -> bool {
    module.last_name(annotation).is_some_and(|name| {
        matches!(
            name,
            "Number" | "Boolean" | "int" | "float" | "bool" | "UUID" | "date" | "datetime"
        )
    })
}

fn is_from_route(routine: Routine, at: usize, route: &str) -> bool {
    let (module, name) = (routine.unit.module, routine.parameter_name(at));
    let is_converted = CONVERTERS.iter().any(|it| route.contains(&format!("<{it}:{name}>")))
        || ["\\d", "[0-9"].iter().any(|it| route.contains(&format!("<{name}>{it}")));
    // FastAPI fills these from the application's own functions.
    let is_dependency = |node: NodeId| {
        let last = match module.node(node) {
            Node::List(parts) => parts.last().map_or(node, |part| part.value),
            _ => node,
        };
        let name = module.last_name(last).unwrap_or_default();
        matches!(name, "Depends" | "Security")
            || name.ends_with("Dep")
            || name.starts_with("Current")
    };
    let declared =
        routine.function.parameters[at].default.into_iter().chain(routine.annotation(at));
    // A decorator can add parameters of its own, so without a type the route must name it.
    let is_named = routine.annotation(at).is_some() || route.contains(name);
    is_named && !is_converted && !declared.into_iter().any(is_dependency)
}

/// The types of parameters, by their positions, where a function looks like a framework's handler.
pub fn handler_types(libraries: &Libraries, routine: Routine) -> Vec<(usize, ApiId)> {
    let is_among = |choices: &str, name: &str| {
        choices == "*" || choices.split('|').any(|it| it == name.trim_start_matches('_'))
    };
    let (filled, mut found) = (routine.filled(), Vec::new());
    for (handler, types) in &libraries.language(routine.unit.module.is_python).handlers {
        let is_meant = handler.function.as_ref().is_none_or(|it| is_among(it, routine.name()))
            && handler.file.as_ref().is_none_or(|starts| {
                routine.function.parent == 0
                    && starts.split('|').any(|it| name(routine.unit.path).starts_with(it))
            });
        let fits = |start: &usize| {
            (*start..)
                .zip(&handler.parameters)
                .all(|(at, names)| at < filled.end && is_among(names, routine.parameter_name(at)))
        };
        if let Some(start) = filled.clone().filter(|_| is_meant).find(fits) {
            found.extend((start..filled.end).zip(types).filter_map(|(at, of)| Some((at, (*of)?))));
        }
    }
    found
}

/// The parameters of whatever a library's files offer: functions, methods, and what those return.
fn callers(network: &Network) -> Vec<Source> {
    let program = network.program;
    let is_outer = |(call, callee): &&(u32, Callee)| {
        let call = &network.calls[*call as usize];
        !program.routine(*callee).holds(call.unit.place(call.node))
    };
    let called: FxHashSet<Callee> =
        network.links.iter().filter(is_outer).map(|link| link.1).collect();
    let (mut all, mut seen) = (Vec::new(), FxHashSet::default());
    for is_top in [true, false] {
        let files = program.offered.iter().filter(|file| file.1 == is_top);
        let mut things: Vec<_> = files.filter_map(|file| network.known_module(file.0)).collect();
        for _ in 0..MOST_DEPTH {
            let mut values = Vec::new();
            let inherited = things.iter().flat_map(|thing| network.parents(*thing));
            let inherited = inherited.filter(|it| !matches!(it, Thing::Api(_) | Thing::Module(_)));
            for &thing in things.iter().chain(inherited).filter(|thing| seen.insert(**thing)) {
                let fields = network.fields_of(thing);
                values.extend(fields.filter(|it| is_public(it.0)).map(|it| it.1));
                let Thing::Function(callee) = thing else { continue };
                let is_deep = !is_top && called.contains(&callee);
                let origin = if is_deep { Origin::DeepCaller } else { Origin::Caller };
                let doubt = if is_top { 0 } else { UNLISTED };
                let sources = parameters(network, callee, origin, |_, _| true);
                all.extend(sources.map(|source| Source { doubt, ..source }));
                values.push(program.routine(callee).result());
            }
            let is_own = |thing: &Thing| match thing {
                Thing::Api(_) => false,
                // A Python module has every module that it imports as a member.
                Thing::Module(_) => !network.is_python_module(*thing),
                _ => true,
            };
            things = values
                .iter()
                .flat_map(|value| network.things(*value))
                .copied()
                .filter(is_own)
                .collect();
        }
    }
    all
}

fn is_public(name: &str) -> bool {
    !name.starts_with(['_', '#']) || matches!(name, "__init__" | "__call__")
}
