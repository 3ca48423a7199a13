//! The texts and the patterns that a value can be.

use incisor_syntax::outline::Node;
use rustc_hash::FxHashSet;

use super::{ANY, Join, Label, Network, Thing};
use crate::program::Value;

/// Stands for a part of a text that is not constant.
pub const UNKNOWN: char = '\u{e000}';
const MOST_VISITS: usize = 200;
const MOST_DEPTH: usize = 4;
const MOST_BYTES: usize = 20_000;

impl<'g> Network<'g> {
    /// If the value is a literal.
    pub fn text(&self, value: Value) -> Option<&'g str> {
        match self.program.node(value)? {
            (_, Node::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// Those of its items, if it is a list.
    pub fn texts(&self, value: Value) -> Vec<String> {
        self.texts_within(value, &mut { MOST_VISITS }, 0)
    }

    fn texts_within(&self, value: Value, visits: &mut usize, depth: usize) -> Vec<String> {
        let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![value]);
        while let Some(value) = pending.pop() {
            if !seen.insert(value) || *visits == 0 {
                continue;
            }
            *visits -= 1;
            found.extend(self.text(value).map(String::from));
            let mut joins = Vec::new();
            for edge in self.edges_to(value).take(MOST_VISITS) {
                match edge.label {
                    Label::Joined(join) if !joins.contains(&join) => joins.push(join),
                    Label::Through(call) if self.keeps_text(call) => pending.push(edge.from),
                    label if label.keeps_things() => pending.push(edge.from),
                    _ => {}
                }
            }
            for join in joins.into_iter().filter(|_| depth < MOST_DEPTH) {
                let join = &self.joins[join as usize];
                found.push(self.spell(join, join.parts.len(), visits, depth + 1));
            }
            if let [list @ Thing::List(made)] = self.things(value)
                && *made == value
            {
                pending.extend(self.fields_of(*list).filter(|it| it.0 != ANY).map(|it| it.1));
            }
        }
        found
    }

    fn keeps_text(&self, call: u32) -> bool {
        matches!(self.calls[call as usize].name, "replace" | "trim" | "strip" | "frozenset")
    }

    /// The text of a join up to a part. Of several texts that a part can be, it has the longest.
    pub fn spelling(&self, join: &Join, until: usize) -> String {
        self.spell(join, until, &mut { MOST_VISITS }, 0)
    }

    fn spell(&self, join: &Join, until: usize, visits: &mut usize, depth: usize) -> String {
        let mut whole = String::new();
        for part in join.parts.iter().take(if join.is_template { until.min(1) } else { until }) {
            match self.text(*part) {
                _ if whole.len() > MOST_BYTES => break,
                Some(text) => whole += text,
                None => {
                    let longest =
                        self.texts_within(*part, visits, depth).into_iter().max_by_key(String::len);
                    whole += &longest.unwrap_or(UNKNOWN.into());
                }
            }
        }
        whole
    }

    /// Each pattern that a value can be, with JavaScript's letters for its flags. A plain text
    /// counts too if it is the argument of a call that takes it for a pattern.
    pub fn patterns(&self, value: Value, call: Option<&super::Call>) -> Vec<(String, String)> {
        let of_call = |call: &super::Call, text: Value| {
            let flags = flags(self, call);
            let known = self.texts(text).into_iter().filter(|it| it.contains(|it| it != UNKNOWN));
            known.map(|source| (source, flags.clone())).collect::<Vec<_>>()
        };
        let mut found = call.map(|call| of_call(call, value)).unwrap_or_default();
        for thing in self.things(value) {
            let Thing::Pattern(made) = *thing else { continue };
            if let Some((_, Node::Pattern { source, flags })) = self.program.node(made) {
                found.push((source.to_string(), flags.to_string()));
            } else if let Some(call) = self.compiled.get(&made).map(|it| &self.calls[*it as usize])
            {
                found.extend(call.at(0).into_iter().flat_map(|text| of_call(call, text)));
            }
        }
        found
    }
}

fn flags(network: &Network, call: &super::Call) -> String {
    let module = call.unit.module;
    if !module.is_python {
        return call.at(1).and_then(|it| network.text(it)).unwrap_or_default().into();
    }
    let first = call.arguments.first().and_then(|given| given.node).unwrap_or(call.node);
    let letter = |node| match module.last_name(node)? {
        "I" | "IGNORECASE" => Some('i'),
        "M" | "MULTILINE" => Some('m'),
        "S" | "DOTALL" => Some('s'),
        "X" | "VERBOSE" => Some('x'),
        _ => None,
    };
    // Python replaces every match.
    (first + 1..call.node).filter_map(letter).chain(['g']).collect()
}
