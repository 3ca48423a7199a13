//! A plan in the form of a report, for when no test is run.

use std::collections::BTreeMap;

use incisor_model::{FORMAT_VERSION, FileResult, Mutant, MutantResult, Report, RunFacts, Status};

use super::{Plan, SourceFile};
use crate::Settings;

impl Plan {
    /// Every mutant is Pending, unless it is ignored or invalid.
    pub fn listing(&self, settings: &Settings) -> Report {
        let facts = RunFacts {
            format_version: FORMAT_VERSION,
            started_at: format!("{:.0}", jiff::Timestamp::now()),
            engine: settings.engine,
            break_threshold: settings.break_score,
            scope: self.scope.clone(),
            since: self.since.clone(),
            shard: self.share.clone(),
            selection: self.selection,
            kinds: settings.kinds.clone(),
            unmeasured: self.unmeasured.clone(),
            ..RunFacts::default()
        };
        let list = |file: &SourceFile| FileResult {
            language: file.language.clone(),
            source: file.text.clone(),
            mutants: file.mutants.iter().map(unjudged).collect(),
        };
        let files = self.files.iter().map(|file| (file.path.clone(), list(file))).collect();
        Report::new(facts, files, BTreeMap::new())
    }
}

pub(crate) fn unjudged(mutant: &Mutant) -> MutantResult {
    let mutation = &mutant.mutation;
    let expectation = mutant.expectation.as_deref().cloned().unwrap_or_default();
    let status = match (&expectation.invalid, &mutation.ignored) {
        (Some(_), _) => Status::RuntimeError,
        (None, Some(_)) => Status::Ignored,
        (None, None) => Status::Pending,
    };
    MutantResult {
        id: mutant.id.clone(),
        mutator_name: mutation.operator.to_owned(),
        replacement: mutation.replacement.clone(),
        location: mutant.location,
        status,
        invalid: expectation.invalid.is_some(),
        status_reason: expectation.invalid.or_else(|| mutation.ignored.clone()),
        description: expectation.description,
        class: expectation.class,
        other_edits: expectation.other_edits,
        covered_by: Vec::new(),
        killed_by: Vec::new(),
        tests_completed: None,
        duration: None,
        kind: mutant.kind,
        item: mutation.item.clone(),
        evidence: None,
        accepted: None,
        equivalent: None,
        gap: None,
    }
}
