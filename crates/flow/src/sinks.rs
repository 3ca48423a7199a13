//! The values that must not be untrusted, and why.

mod patterns;

use incisor_syntax::outline::{Node, NodeId};

use crate::kind::{Form, Kind};
use crate::library::{self, Api, Argument};
use crate::network::{ANY, Call, Label, Network, Slot};
use crate::program::{Unit, Value};
use crate::sources;
use patterns::{Patterns, Slow};

const MOST_DEPTH: usize = 3;
const MOST_FIELDS: usize = 100;

pub struct Sink<'g> {
    pub kind: Kind,
    pub value: Value,
    pub unit: &'g Unit<'g>,
    pub at: NodeId,
    pub name: &'g str,
    pub needs: Form,
    pub remote_only: bool,
    /// The slowest pattern that the value is matched against.
    pub pattern: Option<Slow>,
}

pub fn all<'g>(network: &'g Network<'g>) -> Vec<Sink<'g>> {
    let (mut all, mut patterns) = (Vec::new(), Patterns::default());
    let described = |kind, known: &library::Sink, (unit, at, name), value| Sink {
        kind,
        value,
        unit,
        at,
        name,
        needs: known.needs,
        remote_only: known.remote_only,
        pattern: None,
    };
    for call in &network.calls {
        let is_meant =
            |api: &&Api| !(api.is_guess && call.is_followed || network.is_vague(call.callee));
        for (kind, known) in network.apis(call.callee).filter(is_meant).flat_map(|api| &api.sinks) {
            if !known.handler.is_empty() {
                for routine in sources::handlers(network, call)
                    .into_iter()
                    .map(|it| network.program.routine(it))
                {
                    let place = |at| (routine.unit, at, "the response");
                    let returns = routine.function.returns.iter();
                    all.extend(
                        returns
                            .map(|at| described(*kind, known, place(*at), routine.unit.value(*at))),
                    );
                }
            } else if known.store.is_empty() && has_words(network, call, known) {
                let values = arguments(network, call, known).into_iter();
                all.extend(
                    values.map(|it| described(*kind, known, (call.unit, call.node, call.name), it)),
                );
            }
        }
        all.extend(patterns.sink(network, call));
    }
    for write in &network.writes {
        let (module, value) = (write.unit.module, write.value);
        let Some(name) = write.name else {
            let known = library::Sink::default();
            let sink = described(
                Kind::Pollution,
                &known,
                (write.unit, write.at, "a computed key"),
                write.object,
            );
            all.extend((!module.is_python).then_some(Sink { needs: Form::Prototype, ..sink }));
            continue;
        };
        let any = network.libraries.language(module.is_python).root("*");
        let owners = network.apis(write.object).chain(any.map(|it| network.libraries.api(it)));
        let members = owners.filter_map(|owner| owner.member(name));
        for (kind, known) in members.flat_map(|member| &network.libraries.api(member).sinks) {
            all.extend(
                (!known.store.is_empty())
                    .then(|| described(*kind, known, (write.unit, write.at, name), value)),
            );
        }
    }
    all
}

fn arguments(network: &Network, call: &Call, known: &library::Sink) -> Vec<Value> {
    let mut found = Vec::new();
    let fields =
        |value, name| network.literals(value).filter_map(move |it| network.known_field(it, name));
    for argument in &known.arguments {
        for (at, given) in call.arguments.iter().enumerate() {
            match (argument, given.slot) {
                (Argument::Position(wanted), Slot::Next) if at == *wanted => {
                    found.push(given.value)
                }
                (Argument::Position(0), Slot::Spread) if at == 0 => {
                    found.extend(fields(given.value, "0").chain([given.value]));
                }
                (Argument::Name(name), Slot::Next) if name == "*" => found.push(given.value),
                (Argument::Name(name), Slot::Named(keyword)) if name == keyword => {
                    found.push(given.value)
                }
                (Argument::Name(name), Slot::Next) if !call.unit.module.is_python => {
                    found.extend(fields(given.value, name));
                }
                _ => {}
            }
        }
        found.extend(
            call.receiver.filter(|_| matches!(argument, Argument::Name(it) if it == "this")),
        );
    }
    let mut outer = 0..found.len();
    for _ in (0..MOST_DEPTH).filter(|_| known.inside) {
        let clear = found[outer.clone()].iter().filter(|value| !network.is_vague(**value));
        let things = clear.flat_map(|value| network.literals(*value));
        // What an operator such as `$eq` is given is compared, not run.
        let is_open =
            |name: &str| name != ANY && (!name.starts_with('$') || matches!(name, "$or" | "$and"));
        let inner = things.flat_map(|thing| network.fields_of(thing)).filter(|it| is_open(it.0));
        let mut inner: Vec<_> = inner.map(|field| field.1).collect();
        inner.sort_unstable();
        inner.dedup();
        inner.truncate(MOST_FIELDS);
        outer = found.len()..found.len() + inner.len();
        found.extend(inner);
    }
    found
}

/// A call's words are the names of its options that are not off, and the names and the texts that
/// it is given.
fn has_words(network: &Network, call: &Call, known: &library::Sink) -> bool {
    if known.with.is_empty() && known.unless.is_empty() {
        return true;
    }
    let is_off =
        |value| matches!(network.program.node(value), Some((_, Node::Bool(false) | Node::Nothing)));
    let (mut words, mut options) = (Vec::new(), Vec::new());
    for given in &call.arguments {
        if let Slot::Named(name) = given.slot {
            options.push((name, given.value));
        }
        words.extend(given.node.and_then(|node| call.unit.module.last_name(node)));
        words.extend(network.text(given.value));
        for (name, field) in network.literals(given.value).flat_map(|it| network.fields_of(it)) {
            let stores = network.edges_to(field).filter(|it| matches!(it.label, Label::Store(_)));
            options.extend(stores.map(|edge| (name, edge.from)));
        }
    }
    let (off, on): (Vec<_>, Vec<_>) = options.into_iter().partition(|option| is_off(option.1));
    words.extend(
        on.iter().flat_map(|(name, value)| [*name].into_iter().chain(network.text(*value))),
    );
    words.retain(|word| off.iter().all(|option| option.0 != *word));
    let has = |wanted: &String| words.iter().any(|word| word.eq_ignore_ascii_case(wanted));
    (known.with.is_empty() || known.with.iter().any(has)) && !known.unless.iter().any(has)
}
