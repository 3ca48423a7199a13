//! Gaps and accepted survivors as SARIF results, with a rule for each operator.

use std::collections::{BTreeMap, BTreeSet};

use incisor_model::{Location, MutantIds, MutantResult, Mutation, Span};
use serde_json::{Value, json};

use super::{Placed, Review, level, line};
use crate::gaps::{Gap, Rank};
use crate::sarif::{Entry, Log, Rule};

const HELP: &str = "Add a test that fails with this edit. If the edit changes nothing that matters, record that with `incisor accept`.";

pub fn sarif(review: &Review<'_>) -> Value {
    let gaps = review.gaps.0.iter().map(|it| ((it.path, it.lead()), Some(it)));
    let accepted = review.unnoticed().filter(|(_, it)| it.accepted.is_some());
    let results: Vec<_> = gaps.chain(accepted.map(|it| (it, None))).collect();
    let operators: BTreeSet<_> = results.iter().map(|((_, it), _)| &it.mutator_name).collect();
    let rule = |operator: &String| Rule {
        id: operator.clone(),
        description: format!("No test notices a mutant of the kind {operator}"),
        help: HELP.into(),
        properties: json!({ "tags": ["mutation-testing"] }),
    };
    let caveats = |is_fault| {
        let chosen = review.caveats.iter().filter(move |it| it.is_fault == is_fault);
        chosen.map(|it| format!("{}: {}", it.word, it.why))
    };
    let headline = format!("Mutation score {}. {}", review.score(), review.verdict());
    let mut seen = BTreeMap::new();
    let log = Log {
        rules: operators.into_iter().map(rule).collect(),
        entries: results.iter().map(|&(it, gap)| entry(review, it, gap, &mut seen)).collect(),
        faults: caveats(true).collect(),
        notes: [headline].into_iter().chain(caveats(false)).collect(),
    };
    log.document()
}

fn entry(
    review: &Review<'_>,
    it: Placed<'_>,
    gap: Option<&Gap<'_>>,
    seen: &mut BTreeMap<String, u32>,
) -> Entry {
    let (path, mutant) = it;
    let original = review.sources.excerpt(path, mutant).map(|it| it.original);
    let Location { start, end } = mutant.location;
    let region = match original {
        Some(_) => json!({
            "startLine": start.line, "startColumn": start.column,
            "endLine": end.line, "endColumn": end.column,
        }),
        None => json!({ "startLine": line(mutant) }),
    };
    Entry {
        rule: mutant.mutator_name.clone(),
        level: gap
            .map_or("warning", |it| if it.rank == Rank::Wording { "note" } else { level(it) }),
        message: review.describe(it, gap),
        file: review.path_in_repository(path),
        region,
        fingerprint: if review.gate.is_some() {
            mutant.id.clone()
        } else {
            fingerprint(path, mutant, original.unwrap_or_default(), seen)
        },
        path: Vec::new(),
        suppression: mutant.accepted.clone().map(|reason| ("external", reason)),
        properties: json!({
            "mutant": mutant.id, "status": mutant.status, "kind": mutant.kind, "class": mutant.class,
            "gap": gap.map(|it| &it.id),
            "mutants": gap.map(|it| Vec::from_iter(it.mutants.iter().map(|it| &it.id))),
        }),
    }
}

/// Other tools number their mutants, so any edit would rename those after it.
fn fingerprint(
    path: &str,
    mutant: &MutantResult,
    original: &str,
    seen: &mut BTreeMap<String, u32>,
) -> String {
    let name = MutantIds::new(path, original).next(&Mutation {
        span: Span::new(0, original.len() as u32),
        replacement: mutant.replacement.clone(),
        operator: "",
        item: mutant.mutator_name.clone(),
        ignored: None,
    });
    let occurrence = seen.entry(name.clone()).or_default();
    *occurrence += 1;
    format!("{name}:{occurrence}")
}
