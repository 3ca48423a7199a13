//! Prepares the infection check: what to compare at each switch, and the calls that bring the values.
//!
//! A *look* passes variables to the shim just before the original runs, which works out both versions
//! from them. A *tap* passes on a value that the original has computed anyway.

mod certain;
mod contrast;
mod tap;
mod term;
mod variables;

use std::collections::BTreeMap;

use incisor_model::{Clue, Level, Span, Switch};
use serde_json::{Value, json};

pub use certain::act;

use super::placers::{Form, Placement};
use super::tree::Tree;
use crate::layers::Layer;
use tap::{Tap, Tapped};
use term::{Terms, is_hopeless};
use variables::Variables;

/// Is undefined unless a run is being recorded.
const EYE: &str = "__incisor_eye";
/// Returns its last argument.
const SEE: &str = "__incisor_see";

#[derive(Default)]
pub struct Infection {
    pub clues: Vec<(Switch, Clue)>,
    /// For the shim.
    pub checks: Vec<Value>,
    /// By the site of a switch: an expression to evaluate before the original, and a comma.
    pub looks: BTreeMap<(Form, Span), String>,
    /// Each has the number of the first switch that needs it.
    taps: BTreeMap<Tapped, Switch>,
}

impl Infection {
    pub fn prepare(tree: &Tree, placed: &[(Switch, Placement)]) -> Self {
        let variables = Variables::of(tree);
        let mut infection = Self::default();
        let mut sites: BTreeMap<(Form, Span), (Switch, Terms, bool)> = BTreeMap::new();
        for (switch, placement) in placed {
            let (look, terms, is_looked_at) = sites
                .entry((placement.form, placement.span))
                .or_insert_with(|| (*switch, Terms::at(placement.host, &variables), false));
            let contrasts = contrast::all(placement, terms);
            let tap = Tap::of(placement, &contrasts);
            let level =
                |it: &contrast::Contrast| Level { code: it.node.text().into(), lack: it.lack };
            let mut clue = Clue {
                certain: act(placement),
                levels: contrasts.iter().map(level).collect(),
                deciding: contrasts.len().saturating_sub(1),
                operands: Vec::new(),
            };
            let mut check = json!({ "switch": switch });
            if contrasts
                .first()
                .is_some_and(|it| !is_hopeless(&it.original) && !is_hopeless(&it.mutated))
            {
                *is_looked_at = true;
                check["look"] = json!(look);
                check["levels"] = contrasts.iter().map(contrast::Contrast::to_json).collect();
            }
            if let Some((at, operands)) = contrast::operands(&contrasts) {
                check["operandsAt"] = json!(at);
                clue.operands = operands.map(|it| it.text().into()).into();
            }
            if let Some(tap) = tap {
                check["tap"] = json!(infection.taps.entry(tap.place).or_insert(*switch));
                check[tap.field] = tap.rule;
                clue.levels.extend(tap.level);
            }
            if check.get("look").or(check.get("tap")).is_some() {
                infection.checks.push(check);
            }
            infection.clues.push((*switch, clue));
        }
        for (site, (look, terms, _)) in sites.into_iter().filter(|(_, site)| site.2) {
            let call = format!("{EYE} && {EYE}.look({look}, [{}]), ", terms.arguments());
            infection.looks.insert(site, call);
        }
        infection
    }

    /// These go outside the operands' own switches.
    pub fn operand_taps(&self) -> impl Iterator<Item = Layer> {
        self.taps.iter().flat_map(|(place, &tap)| match *place {
            Tapped::Operands(left, right) => vec![layer(left, tap, 0), layer(right, tap, 1)],
            Tapped::Value(_) => Vec::new(),
        })
    }

    /// These go inside the switches of their expressions.
    pub fn value_taps(&self) -> impl Iterator<Item = Layer> {
        self.taps.iter().filter_map(|(place, &tap)| match *place {
            Tapped::Value(span) => Some(layer(span, tap, 1)),
            Tapped::Operands(..) => None,
        })
    }
}

fn layer(span: Span, tap: Switch, side: u8) -> Layer {
    Layer { span, before: format!(" {SEE}({tap}, {side}, ("), after: "))".into(), replaces: false }
}
