//! Decides which of the facts that reach a sink are defects, and which show a guard at work.

use std::collections::BTreeMap;

use incisor_syntax::outline::Node;
use rustc_hash::FxHashMap;

use crate::guards::Guards;
use crate::kind::{Form, Kind, Origin};
use crate::network::{MOST_DOUBT, Network};
use crate::pattern::Growth;
use crate::search::{self, Barrier, Fact, Search};
use crate::sinks::{self, Sink};
use crate::{Analysis, Fault, Flow, Guard, Options, Removal, sources, trail};

pub fn gather<'g>(network: &'g Network<'g>, options: &'g Options) -> Analysis {
    let (sources, sinks) = (sources::all(network), sinks::all(network));
    let leads_to = search::leads_to(network, &sinks);
    let mut guards = Guards::new(network, options.sanitisers);
    let mut analysis = Analysis::default();
    for kind in Kind::ALL {
        let search = Search::new(network, &mut guards, &leads_to, kind, options.finds_guards);
        let Some(facts) = search.run(&sources) else {
            let why =
                format!("{} was not checked, as following it took too many steps", kind.name());
            analysis.faults.push(Fault { file: None, kind: Some(kind), why });
            continue;
        };
        let mut by_value: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (id, sink) in sinks.iter().enumerate().filter(|(_, sink)| sink.kind == kind) {
            by_value.entry(sink.value).or_default().push(id);
        }
        // The gravest and then the nearest source speaks for a line, and for a guard.
        let (mut open, mut closed) = (BTreeMap::new(), BTreeMap::new());
        for (at, fact) in facts.iter().enumerate() {
            for &id in by_value.get(&fact.value).into_iter().flatten() {
                let sink = &sinks[id];
                if !is_defect(network, fact, sink) {
                    continue;
                }
                let hit = (fact.state.origin, at, id);
                let best = match fact.state.barrier.map(|it| removal(network, it)) {
                    None => {
                        open.entry((sink.unit.path, sink.unit.module.line(sink.at))).or_insert(hit)
                    }
                    Some(Some((file, span, removal))) => {
                        &mut closed
                            .entry((file, span.start, span.end))
                            .or_insert((hit, span, removal))
                            .0
                    }
                    Some(None) => continue,
                };
                *best = hit.min(*best);
            }
        }
        let flow = |(origin, at, id): (Origin, usize, usize)| Flow {
            kind,
            origin,
            steps: trail::steps(network, &facts, at, &sinks[id]),
            sink: match sinks[id].name {
                "" => "a call".into(),
                "$html" => "raw HTML in the template".into(),
                words if words.contains(' ') => words.into(),
                name => format!("`{name}`"),
            },
            detail: sinks[id].pattern.as_ref().map(ToString::to_string),
        };
        // Where the data arrives anyway, no guard is what keeps it away.
        let is_closed = |id: usize| {
            !open.contains_key(&(sinks[id].unit.path, sinks[id].unit.module.line(sinks[id].at)))
        };
        for ((file, ..), (hit, span, removal)) in
            closed.into_iter().filter(|it| is_closed(it.1.0.2))
        {
            analysis.guards.push(Guard { file: file.into(), span, removal, flow: flow(hit) });
        }
        analysis.flows.extend(open.into_values().map(flow));
    }
    analysis
}

fn is_defect(network: &Network, fact: &Fact, sink: &Sink) -> bool {
    let (origin, form) = (fact.state.origin, fact.state.form);
    // A library may set `table[a][b]` for its caller. One that walks a path of keys is misused.
    let least = match sink.kind {
        Kind::Pollution if sink.needs == Form::Prototype && !origin.is_remote() => {
            Some(Form::Descent)
        }
        // What a pattern has captured is mostly a word, which is harmless as a pattern itself.
        Kind::Redos if sink.pattern.is_none() && form == Form::Piece => None,
        Kind::NoSql if origin != Origin::Request => None,
        kind => kind.needs(origin),
    };
    least.is_some_and(|least| form >= least.max(sink.needs))
        && (origin.is_remote() || !sink.remote_only)
        && most_doubt(network, sink, origin).is_some_and(|most| fact.state.doubt <= most)
}

/// The milder the defect, the surer it must be that the data gets there. Quadratic patterns are
/// everywhere, and matter in a library, which cannot know how long a text will be.
fn most_doubt(network: &Network, sink: &Sink, origin: Origin) -> Option<u8> {
    let is_library =
        || network.program.offered.binary_search_by_key(&sink.unit.path, |it| it.0).is_ok();
    match (sink.kind, sink.pattern.as_ref().map(|pattern| pattern.growth)) {
        (_, Some(Growth::Power(2))) => is_library().then_some(1),
        (_, Some(Growth::Power(_))) => Some(4),
        (Kind::Sql | Kind::Xss, _) if !origin.is_remote() => Some(5),
        _ => Some(MOST_DOUBT),
    }
}

fn removal<'g>(
    network: &'g Network<'g>,
    barrier: Barrier,
) -> Option<(&'g str, incisor_model::Span, Removal)> {
    match barrier {
        Barrier::Condition(value, answer) => {
            let (unit, node) = network.program.locate(value)?;
            // Neither a `case` nor an assignment can be written another way by itself.
            let is_fixed = matches!(
                unit.module.node(node),
                Node::Case { .. } | Node::Assign(_) | Node::Block(_)
            );
            let span = unit.module.span(node).filter(|_| !is_fixed)?;
            Some((unit.path, span, answer.map_or(Removal::Skip, Removal::Answer)))
        }
        Barrier::Call(id, value) => {
            let call = Some(&network.calls[id as usize]).filter(|call| !call.is_implied)?;
            let module = call.unit.module;
            let inner = if call.receiver == Some(value) {
                call.owner()
            } else if call.arguments.len() > 1 && call.name != "sub" && call.name != "parseInt" {
                // `join(root, name)` does more than clean its argument.
                None
            } else {
                call.arguments.iter().find(|given| given.value == value)?.node
            };
            Some((call.unit.path, module.span(call.node)?, Removal::Unwrap(module.span(inner?)?)))
        }
    }
}
