//! The fast engine: all mutants behind switches in warm workers. It must agree with the reference
//! engine, so it hands over every mutant that it cannot judge for certain.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use incisor_model::{Stage, Status, Switch};

use super::health::check_still_sound;
use super::matrix::Matrix;
use super::order::Killers;
use super::reference::{self, Batch, Referral};
use super::rig::Rig;
use super::survey::Survey;
use super::switched::Fast;
use super::{Job, Verdict, each, lock};
use crate::runner::spool::Spool;
use crate::runner::{Attempt, Outline};
use crate::stop::{Step, Stop};

/// Returns what is left for the reference engine.
pub(super) fn run(job: &Job<'_>) -> Step<Vec<Batch>> {
    match attempt(job)? {
        Ok(batches) => Ok(batches),
        Err(reason) => {
            let mut batches = Batch::of_all(job, Some(&reason))?;
            let notice =
                format!("Using the reference engine, as the fast one cannot serve here: {reason}.");
            batches.iter_mut().for_each(|batch| batch.notice = Some(notice.clone()));
            Ok(batches)
        }
    }
}

fn attempt(job: &Job<'_>) -> Step<Attempt<Vec<Batch>>> {
    job.bench.phase("Copying and instrumenting");
    let mut copies = job.bench.copies(job.targets.len())?;
    job.bench.clock.enter(Stage::Instrument);
    let began = Instant::now();
    let placement = match job.runner.instrument(&mut copies, job.targets)? {
        Ok(placement) => placement,
        Err(reason) => return Ok(Err(reason)),
    };
    job.bench.phase("Running the tests, and recording coverage");
    job.bench.clock.enter(Stage::Baseline);
    let mut rigs = Rig::switched(job, copies);
    let outline = match start(&mut rigs)? {
        Ok(outline) => outline,
        Err(reason) => return Ok(Err(reason)),
    };
    let firsts = Survey::run_once(&mut rigs, &outline.suites)?;
    let set_up = began.elapsed();
    job.bench.clock.enter(Stage::Controls);
    let survey = Survey::take(&mut rigs, &outline.suites, firsts)?;
    if survey.passed == 0 {
        return Ok(Err("no test passes on the instrumented code".into()));
    }
    let plain_files = if survey.opaque.is_empty() {
        None
    } else {
        rigs.iter_mut().for_each(Rig::rest);
        Some(files_for_plain_runs(job, &survey)?)
    };

    let mut unswitched: HashMap<Switch, String> = placement.unplaced.into_iter().collect();
    let strays = rigs.iter().flat_map(|rig| Spool::strays(rig.copy()));
    unswitched.extend(
        strays.map(|switch| (switch, "it runs in the build, the config or a global set-up".into())),
    );
    let mut settled = HashSet::new();
    for (switch, message) in placement.unbuildable {
        job.record(switch, Verdict::new(Status::CompileError, Some(message)));
        settled.insert(switch);
    }
    for (switch, reason) in placement.ignored {
        job.record(switch, Verdict::new(Status::Ignored, Some(reason)));
        settled.insert(switch);
    }
    let (switched, referred): (Vec<Switch>, Vec<Switch>) = (0..job.targets.len() as Switch)
        .filter(|switch| !settled.contains(switch))
        .partition(|switch| !unswitched.contains_key(switch));
    let mut unconfirmed: HashMap<Switch, String> = placement.unconfirmed.into_iter().collect();
    if let Some(reason) = outline.incomplete {
        job.bench.notice(format!("Each unnoticed mutant gets a plain run too, as {reason}."));
        unconfirmed.extend(switched.iter().map(|&switch| (switch, reason.clone())));
    }
    let refer = |switch| Referral { switch, reason: unswitched.remove(&switch), so_far: None };
    let engine = Fast {
        job,
        killers: Killers::new(job.targets.len()),
        matrix: job.bench.settings.matrix.then(Matrix::default),
        shared: outline.shared,
        workers: rigs.len() as u32,
        unconfirmed,
        whole: Mutex::new(Batch {
            referrals: referred.into_iter().map(refer).collect(),
            ..Batch::default()
        }),
        partial: plain_files.map(|files| Mutex::new(Batch { files, ..Batch::default() })),
        survey,
    };
    if engine.partial.is_none()
        && switched.iter().all(|&switch| engine.survey.coverage.of(switch).is_empty())
    {
        job.bench.notice("No test reaches any mutant. If the tests load built output, set `build` in incisor.toml.".into());
    }
    job.bench.clock.needed(set_up);
    let began = Instant::now();
    job.judge_all(&mut rigs, &switched, |rig, switch| engine.judge(rig, switch))?;
    check_still_sound(&mut rigs, &engine.survey.suites, began.elapsed())?;
    if let Some(matrix) = &engine.matrix {
        job.bench.tests.add_idle(matrix.idle());
    }
    job.bench.clock.enter(Stage::Copy);
    // Ending a runner and removing its copy takes a while, so all do it at once.
    std::thread::scope(|scope| rigs.into_iter().for_each(|rig| drop(scope.spawn(|| drop(rig)))));
    let batches = [Some(engine.whole), engine.partial].into_iter().flatten();
    Ok(Ok(batches.map(|batch| std::mem::take(&mut *lock(&batch))).collect()))
}

/// Keeps the workers that start. The others may have lost a race for a port in a global set-up.
fn start(rigs: &mut Vec<Rig<'_>>) -> Step<Attempt<Outline>> {
    let bench = rigs[0].job.bench;
    let mut outlines = each(rigs, Rig::start)?;
    let Some(first) = outlines.iter().position(Result::is_ok) else {
        return Ok(outlines.swap_remove(0));
    };
    if let Some(Err(reason)) = outlines.iter().find(|outline| outline.is_err()) {
        bench.notice(format!("Using fewer workers, as for some {reason}."));
    }
    rigs.retain(|rig| outlines[rig.number].is_ok());
    let outline = outlines.swap_remove(first);
    if outline.as_ref().is_ok_and(|outline| outline.serial) && rigs.len() > 1 {
        bench.notice("Using one worker, as the project runs its test files one at a time.".into());
        // A teardown could take away what the remaining worker needs, so that one starts anew.
        rigs.iter_mut().for_each(Rig::rest);
        rigs.truncate(1);
    }
    Ok(outline)
}

/// The test files that fail when instrumented, if they pass on their own; or else all, as an empty list.
fn files_for_plain_runs(job: &Job<'_>, survey: &Survey) -> Step<Vec<PathBuf>> {
    let files = survey
        .opaque
        .iter()
        .map(|(_, file)| file.clone().filter(|file| !file.as_os_str().is_empty()));
    let mut files: Vec<PathBuf> = files.collect::<Option<_>>().unwrap_or_default();
    match reference::check(job, &files) {
        Err(Stop::Void(_) | Stop::NoTests(_)) if !files.is_empty() => {
            files.clear();
            reference::check(job, &files)?;
        }
        checked => checked?,
    }
    let names: Vec<&str> = survey.opaque.iter().map(|(name, _)| name.as_str()).collect();
    job.bench.notice(format!(
        "These tests read the source or fail when it is instrumented, so they get a plain run for each mutant that the others miss: {}.",
        names.join(", ")
    ));
    Ok(files)
}
