//! Calls that match a text against a pattern that backtracks.

use std::fmt;

use rustc_hash::FxHashMap;

use super::Sink;
use crate::kind::{Form, Kind};
use crate::network::{Call, Network, UNKNOWN};
use crate::pattern::{Growth, Pattern};
use crate::ssa::Anchors;
use crate::trail::shortened;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Slow {
    pub growth: Growth,
    source: String,
}

/// Those that have been judged, by their text and flags.
#[derive(Default)]
pub struct Patterns(FxHashMap<(String, String, Anchors), Option<Growth>>);

impl Patterns {
    pub fn sink<'g>(&mut self, network: &Network, call: &Call<'g>) -> Option<Sink<'g>> {
        let is_python = call.unit.module.is_python;
        let is_module = is_python && matches!(call.qualifier(), "re" | "regex");
        let (pattern, value) = match (call.name, is_python) {
            ("test" | "exec", false) => (call.receiver?, call.at(0)?),
            ("match" | "matchAll" | "search" | "replace" | "replaceAll" | "split", false) => {
                (call.at(0)?, call.receiver?)
            }
            (
                "match" | "search" | "fullmatch" | "findall" | "finditer" | "split" | "sub"
                | "subn",
                true,
            ) => {
                let pattern = if is_module { call.at(0) } else { call.receiver };
                (
                    pattern?,
                    call.at(usize::from(is_module) + usize::from(call.name.starts_with("sub")))?,
                )
            }
            _ => return None,
        };
        let anchors = Anchors::of(call.name, is_python);
        let judge = |(source, flags): (String, String)| {
            let known = self.0.entry((source.clone(), flags.clone(), anchors));
            let growth = known
                .or_insert_with(|| Pattern::parse(&source, &flags, anchors, is_python)?.growth());
            Some(Slow { growth: growth.filter(|growth| *growth > Growth::Power(1))?, source })
        };
        let all = network.patterns(pattern, is_module.then_some(call));
        let pattern = Some(all.into_iter().filter_map(judge).max()?);
        let Call { unit, node: at, name, .. } = *call;
        Some(Sink {
            kind: Kind::Redos,
            value,
            unit,
            at,
            name,
            needs: Form::Raw,
            remote_only: false,
            pattern,
        })
    }
}

impl fmt::Display for Slow {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "`{}` can take ", shortened(&self.source.replace(UNKNOWN, "…")))?;
        match self.growth {
            Growth::Exponential => write!(out, "exponential time"),
            Growth::Power(2) => write!(out, "quadratic time"),
            Growth::Power(power) => write!(out, "as long as the length to the power of {power}"),
        }
    }
}
