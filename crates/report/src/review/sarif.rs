//! Gaps as SARIF results, with a rule for each operator.

use std::collections::{BTreeMap, BTreeSet};

use incisor_model::{Location, MutantIds, MutantResult, Mutation, Span};
use serde_json::{Value, json};

use super::{Review, level, line};
use crate::gaps::{Gap, Rank};
use crate::sarif::{Entry, Log, Rule};

const HELP: &str = "Add a test that fails with this edit. If the edit changes nothing that matters, record that with `incisor accept`.";

pub fn sarif(review: &Review<'_>) -> Value {
    let gaps = &review.gaps.0;
    let operators: BTreeSet<_> = gaps.iter().map(|gap| &gap.lead().mutator_name).collect();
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
    let scope = review.report.map(|report| report.incisor.scope.join(",")).unwrap_or_default();
    let log = Log {
        category: vec!["mutants".into(), review.prefix.into(), scope],
        rules: operators.into_iter().map(rule).collect(),
        entries: gaps.iter().map(|gap| entry(review, gap, &mut seen)).collect(),
        faults: caveats(true).collect(),
        notes: [headline].into_iter().chain(caveats(false)).collect(),
    };
    log.document()
}

fn entry(review: &Review<'_>, gap: &Gap<'_>, seen: &mut BTreeMap<String, u32>) -> Entry {
    let (path, mutant) = (gap.path, gap.lead());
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
        level: if gap.rank == Rank::Wording { "note" } else { level(gap) },
        message: review.describe((path, mutant), Some(gap)),
        file: review.path_in_repository(path),
        region,
        fingerprint: if review.gate.is_some() {
            mutant.id.clone()
        } else {
            fingerprint(path, mutant, original.unwrap_or_default(), seen)
        },
        path: Vec::new(),
        properties: json!({
            "mutant": mutant.id, "status": mutant.status, "kind": mutant.kind, "class": mutant.class,
            "gap": gap.id,
            "mutants": Vec::from_iter(gap.mutants.iter().map(|mutant| &mutant.id)),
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
