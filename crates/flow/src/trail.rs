//! The way from a source to a sink, in the code's own words.

use incisor_model::Step;
use incisor_syntax::outline::{Node, NodeId};

use crate::network::{Label, Network};
use crate::program::{Unit, Value};
use crate::search::Fact;
use crate::sinks::Sink;
use crate::ssa::Definition;

const MOST_LETTERS: usize = 100;
const MOST_MEMBERS: usize = 4;

/// The first step is the source, and the last the sink.
pub fn steps(network: &Network, facts: &[Fact], last: usize, sink: &Sink) -> Vec<Step> {
    let cause = |fact: &&Fact| fact.cause.map(|(from, _)| &facts[from as usize]);
    let mut way: Vec<_> = std::iter::successors(Some(&facts[last]), cause).collect();
    way.reverse();
    // `req.query.file` says more than `req.query`.
    let is_member = |fact: &&&Fact| {
        let is_read = |(_, node): (_, &Node)| {
            matches!(node, Node::Member { .. } | Node::Index { .. } | Node::Call { .. })
        };
        let is_part = match fact.cause {
            Some((_, Label::Through(call))) => network.calls[call as usize].name.starts_with("get"),
            cause => matches!(cause, Some((_, Label::Part | Label::Item))),
        };
        is_part && network.program.node(fact.value).is_some_and(is_read)
    };
    let start = way[1..].iter().take_while(is_member).count();
    let mut steps = Vec::from_iter(of_value(network, way[start].value));
    for pair in way[start..].windows(2) {
        let step = match pair[1].cause.map(|cause| cause.1) {
            Some(Label::Enter(link) | Label::Leave(link)) => {
                let call = network.call_of(link);
                Some(of_node(call.unit, call.node))
            }
            Some(Label::Joined(_) | Label::Through(_) | Label::Key | Label::Load) => {
                of_value(network, pair[1].value)
            }
            _ => None,
        };
        let is_new = |step: &Step| {
            steps.last().is_none_or(|last| (&last.file, last.line) != (&step.file, step.line))
        };
        steps.extend(step.filter(is_new));
    }
    let end = of_node(sink.unit, sink.at);
    if steps.len() > 1 {
        steps.pop_if(|last| (&last.file, last.line) == (&end.file, end.line));
    }
    steps.push(end);
    steps
}

fn of_value(network: &Network, value: Value) -> Option<Step> {
    let (unit, local) = network.program.locate(value)?;
    let Some(extra) = unit.ssa.extra(local) else { return Some(of_node(unit, local)) };
    let Definition::Given(function) = extra.definition else { return None };
    let routine = unit.routine(function);
    let text = routine.frame.position(local).map_or("arguments", |at| routine.parameter_name(at));
    let text = if text.is_empty() { "a parameter" } else { text };
    Some(Step { file: unit.path.into(), line: routine.function.lines.0, text: text.into() })
}

fn of_node(unit: &Unit, node: NodeId) -> Step {
    let text = shortened(&code(unit, node, 0));
    Step { file: unit.path.into(), line: unit.module.line(node), text }
}

/// On one line, and with its end cut off if it is long.
pub fn shortened(code: &str) -> String {
    let mut text = code.split_whitespace().take(MOST_LETTERS).collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = text.char_indices().nth(MOST_LETTERS) {
        text.replace_range(end.., "…");
    }
    text
}

/// A pattern such as `const { file } = req.query` has no expression for what it reads.
fn code(unit: &Unit, node: NodeId, depth: usize) -> String {
    let module = unit.module;
    let written = module.span(node).and_then(|span| unit.text.get(span.range()));
    match (written, module.node(node)) {
        (Some(text), _) => text.chars().take(20 * MOST_LETTERS).collect(),
        (_, Node::Member { object, name }) if depth < MOST_MEMBERS => {
            match code(unit, *object, depth + 1) {
                owner if owner.is_empty() => name.clone(),
                owner => format!("{owner}.{name}"),
            }
        }
        (_, Node::Index { object, key }) if depth < MOST_MEMBERS => {
            format!("{}[{}]", code(unit, *object, depth + 1), code(unit, *key, depth + 1))
        }
        _ => module.last_name(node).unwrap_or_default().into(),
    }
}
