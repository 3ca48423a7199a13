//! `incisor mutate --with-detectors`: joins the tests' verdicts to the detectors' findings.

use std::collections::BTreeSet;
use std::path::Path;

use incisor_model::{
    Catcher, Catchers, Chase, ClassRow, FileEdit, Kind, LineIndex, MutantResult, REVERT_OPERATOR,
    Report, Result, Status,
};
use incisor_scan::taxonomy::Taxonomy;
use incisor_scan::{Job, Reaction, Settings, State};

use crate::config::Config;
use crate::progress::with_model_usage;

/// The class of a reverted fix, which no operator describes.
const REVERTS: (&str, &str) = ("revert", "Reverted fixes");

pub struct Detectors<'a> {
    job: Job<'a>,
    settings: &'a Settings,
    taxonomy: Taxonomy,
    /// The file of payload cases, from the root.
    cases: Option<&'a str>,
}

impl<'a> Detectors<'a> {
    /// A broken detector should come to light before the tests run, not after.
    pub fn load(root: &Path, config: &'a Config) -> Result<Self> {
        let settings = &config.scan.settings;
        Ok(Self {
            job: Job::new(root, &[], None, settings)?,
            settings,
            taxonomy: settings.read_taxonomy(root)?,
            cases: config.mutate.payloads.as_ref().map(|it| &*it.file),
        })
    }

    pub fn add_to(&self, report: &mut Report) {
        report.incisor.catchers = Some(self.catchers(report));
        report.incisor.interrupted |= incisor_host::interrupt::requested();
    }

    fn catchers(&self, report: &Report) -> Catchers {
        let mutants: Vec<_> = report.mutants().filter(|(_, it)| is_a_defect(it)).collect();
        let edits: Vec<_> = mutants.iter().map(|&(path, it)| edits(report, path, it)).collect();
        let reactions = with_model_usage(&self.settings.client, || self.job.reactions(&edits));
        let in_state = |wanted: fn(&State) -> bool| {
            let states = reactions.iter().flat_map(|it| &it.states);
            let ids: BTreeSet<_> = states.filter(|it| wanted(it.1)).map(|it| it.0).collect();
            ids.into_iter().cloned().collect()
        };
        let detectors = in_state(|it| matches!(it, State::Ran | State::Unreliable(_)));
        let not_configured = in_state(|it| matches!(it, State::NotConfigured(_)));
        let mutants: Vec<_> = (mutants.iter().zip(reactions))
            .map(|((_, mutant), reaction)| self.chase(report, mutant, reaction))
            .collect();

        let known = self.taxonomy.classes.iter().map(|it| (&*it.id, &*it.title));
        let mut titles: Vec<_> = known.chain([REVERTS]).collect();
        let others: BTreeSet<_> = mutants.iter().map(|it| &*it.class).collect();
        let others = others.into_iter().filter(|id| titles.iter().all(|it| it.0 != *id));
        titles.extend(others.map(|id| (id, "")).collect::<Vec<_>>());
        let row = |(id, title)| ClassRow::of(id, title, mutants.iter().filter(|it| it.class == id));
        let classes = titles.into_iter().map(row).filter(|it| it.mutants > 0).collect();
        Catchers { classes, mutants, detectors, not_configured, has_payloads: self.cases.is_some() }
    }

    fn chase(&self, report: &Report, mutant: &MutantResult, reaction: Reaction) -> Chase {
        let facts = &report.incisor;
        let untested = match mutant.status {
            _ if facts.is_void() => Some("the run is void"),
            Status::Pending => Some("the tests were not tried on it"),
            status if status.is_detected() || status.is_undetected() => None,
            _ => Some(mutant.status_reason.as_deref().unwrap_or("the tests gave no verdict")),
        };
        let mut caught_by = Vec::new();
        if untested.is_none() && mutant.status.is_detected() {
            let by_payload = self.is_killed_by_a_payload(report, mutant);
            caught_by.push(if by_payload { Catcher::Payload } else { Catcher::Test });
        }
        caught_by.extend((!reaction.findings.is_empty()).then_some(Catcher::Detector));
        let unscanned = reaction.states.iter().find_map(|(id, state)| match state {
            State::Unreliable(why) => Some(format!("the detector {id} is unreliable: {why}")),
            _ => None,
        });
        Chase {
            id: mutant.id.clone(),
            class: mutant.class.as_deref().map_or(REVERTS.0, |it| self.taxonomy.id(it)).into(),
            caught_by,
            findings: reaction.findings,
            untested: untested.map(str::to_owned),
            unscanned,
        }
    }

    fn is_killed_by_a_payload(&self, report: &Report, mutant: &MutantResult) -> bool {
        let cases = self.cases.and_then(|it| report.test_files.get(it));
        cases.is_some_and(|file| file.tests.iter().any(|it| mutant.killed_by.contains(&it.id)))
            || (mutant.status_reason.as_ref())
                .is_some_and(|it| it.starts_with(incisor_lab::IN_THE_PAYLOAD_CASES))
    }
}

/// An ignored mutant, or a generated one that does not compile, is no defect that could ship.
fn is_a_defect(mutant: &MutantResult) -> bool {
    mutant.mutator_name == REVERT_OPERATOR
        || mutant.kind == Kind::Security
            && !matches!(mutant.status, Status::Ignored | Status::CompileError)
}

fn edits(report: &Report, path: &str, mutant: &MutantResult) -> Vec<FileEdit> {
    let before = &report.files[path].source;
    let span = LineIndex::new(before).span(mutant.location).filter(|_| !mutant.invalid);
    let Some(span) = span else { return Vec::new() };
    let after = span.splice(before, &mutant.replacement);
    let first = FileEdit { path: path.into(), before: before.clone(), after };
    [first].into_iter().chain(mutant.other_edits.iter().cloned()).collect()
}
