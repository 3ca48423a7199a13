//! The admission gate: a detector ships only if it tells its own samples apart, however they are
//! written.

mod categories;
mod choice;
mod samples;

use std::path::Path;

use incisor_model::{Admission, Applicant, Decision, DeleteTest, Result};
use incisor_scan::{Detector, Settings};
use rayon::prelude::*;

use crate::bench;
use choice::Choice;
pub use choice::Named;

/// With nothing `named`, every detector that is not disabled is meant.
pub fn admit(root: &Path, named: &[Named], settings: &Settings) -> Result<Admission> {
    // Samples bring their own advisories, and no service is asked about them.
    let settings = Settings { dependencies: Default::default(), ..settings.clone() };
    let choice = choice::choose(root, named, &settings)?;
    let chosen = choice.chosen();
    let examine = |detector: &&dyn Detector| examine(*detector, &choice);
    // A model's requests are spread over threads by its client, within the user's limits.
    let (asking, local): (Vec<_>, Vec<_>) =
        chosen.iter().copied().partition(|it| it.about().band.needs_model());
    let mut detectors = local.par_iter().map(examine).collect::<Result<Vec<_>>>()?;
    detectors.extend(asking.iter().map(examine).collect::<Result<Vec<_>>>()?);

    let mut unmeasured = choice.unmeasured.clone();
    for applicant in detectors.iter().filter(|it| it.decision == Decision::NotChecked) {
        if named.iter().any(|it| it.word == applicant.id) {
            unmeasured.push(format!("the detector {} was asked for and not checked", applicant.id));
        }
    }
    let mut admission = Admission {
        format_version: Admission::FORMAT_VERSION,
        ok: false,
        detectors,
        delete_test: delete_test(root, &settings, &choice)?,
        unmeasured,
    };
    admission.ok = admission.gate().outcome == incisor_model::Outcome::Pass;
    Ok(admission)
}

fn examine(detector: &dyn Detector, choice: &Choice) -> Result<Applicant> {
    let about = detector.about();
    let mut applicant = Applicant {
        id: about.id.clone(),
        band: about.band,
        origin: about.origin.clone(),
        decision: Decision::NotChecked,
        problems: Vec::new(),
        not_checked: None,
        checks: Vec::new(),
        not_generated: Vec::new(),
        examples: None,
        notes: Vec::new(),
    };
    match detector.category() {
        Some(category) => {
            let all: Vec<_> = choice.all.iter().filter_map(|it| it.category()).collect();
            categories::check(category, &all, &mut applicant);
            if applicant.problems.is_empty() {
                samples::check_examples(&choice.workers, detector, category, &mut applicant)?;
            }
        }
        None => samples::check(&choice.workers, detector, &mut applicant)?,
    }
    applicant.decision = applicant.due_decision();
    Ok(applicant)
}

fn delete_test(root: &Path, settings: &Settings, choice: &Choice) -> Result<DeleteTest> {
    let Some(mut bench) = bench::read_stored(root)? else {
        let not_run = Some("there is no bench result; run `incisor bench` first.".into());
        return Ok(DeleteTest { not_run, ..DeleteTest::default() });
    };
    // A detector that has changed or gone since neither has its catches nor covers for another.
    let mut current = bench::entrants(root, settings, &choice.all);
    current.retain(|it| bench.detectors.contains(it));
    for cell in &mut bench.cells {
        cell.trials.retain(|trial| current.iter().any(|it| it.id == trial.detector));
        cell.settle();
    }
    Ok(DeleteTest::of(&bench, choice.chosen().into_iter().map(|it| &*it.about().id)))
}
