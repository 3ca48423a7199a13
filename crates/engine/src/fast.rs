//! The fast engine: all mutants behind switches in warm workers. It must agree with the reference
//! engine, so it hands over every mutant that it cannot judge for certain.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use incisor_host::{each, lock};
use incisor_model::{Stage, Status, Switch};
use incisor_protocol::{Attempt, LeftOut, Outline, Step, Stop};

use crate::baseline::Baseline;
use crate::matrix::Matrix;
use crate::order::{self, Killers};
use crate::reference::{self, Batch, Fallback};
use crate::switched::Fast;
use crate::test_count::TestCount;
use crate::worker::{Run, Worker};
use crate::{Job, Verdict, standby};

/// The worker that has loaded a lone suite judges so many before another could have loaded it too.
const FEW_MUTANTS: usize = 8;

pub(crate) fn run(job: &Job<'_>) -> Step<()> {
    let (batches, count) = match attempt(job)? {
        Ok(rest) => rest,
        Err(_) if job.context.standby.is_some() => return Ok(()),
        Err(reason) => {
            let notice =
                format!("Using the reference engine, as the fast one cannot serve here: {reason}.");
            let mut batches = Batch::of_all(job, Some(&reason))?;
            batches.iter_mut().for_each(|batch| batch.notice = Some(notice.clone()));
            (batches, None)
        }
    };
    batches.iter().try_for_each(|batch| reference::run(job, batch))?;
    count.map_or(Ok(()), |count| count.compare(job))
}

/// Returns what is left for the reference engine.
fn attempt(job: &Job<'_>) -> Step<Attempt<(Vec<Batch>, Option<TestCount>)>> {
    job.context.phase("Copying and instrumenting");
    let mut copies = job.context.copies(job.targets.len())?;
    job.context.clock.enter(Stage::Instrument);
    let began = Instant::now();
    let placement = match job.runner.instrument(&mut copies, job.targets)? {
        Ok(placement) => placement,
        Err(reason) => return Ok(Err(reason)),
    };
    job.context.phase("Running the tests, and recording coverage");
    job.context.clock.enter(Stage::Baseline);
    job.runner.account().into_iter().for_each(|line| job.context.notice(line));
    let mut workers = Worker::switched(job, copies);
    // They get no more work, but their copies stay: one may hold a build that all share.
    let mut idle = Vec::new();
    let mut outline = match start(&mut workers, &mut idle)? {
        Ok(outline) => outline,
        Err(reason) => return Ok(Err(reason)),
    };
    let settled = settle(job, placement.unbuildable, placement.ignored);
    let mut open: Vec<Switch> =
        (0..job.targets.len() as Switch).filter(|switch| !settled.contains(switch)).collect();
    standby::wait_for_a_save(&mut workers, &mut outline, &mut open)?;
    let mut engine = Fast {
        job,
        baseline: Baseline::new(job.targets.len()),
        killers: Killers::new(job.targets.len()),
        matrix: job.context.options.matrix.then(Matrix::default),
        shared: outline.shared,
        worker_count: workers.len() as u32,
        unconfirmed: placement.unconfirmed.into_iter().collect(),
        missed: Mutex::default(),
        whole: Mutex::default(),
        partial: None,
    };
    engine.baseline.reasons.clues.extend(placement.clues);
    let is_unrelated =
        |suite: &String| engine.matrix.is_none() && job.context.unrelated.has(&job.path_of(suite));
    let (unrelated, related): (Vec<_>, Vec<_>) =
        outline.suites.iter().cloned().partition(is_unrelated);
    let firsts = first_runs(&mut workers, &outline, &related)?;
    job.context.clock.needed(began.elapsed());
    job.context.clock.enter(Stage::Controls);
    engine.baseline.extend(&mut workers, &related, firsts)?;
    if outline.suites.len() == 1 && open.len() <= FEW_MUTANTS && !job.may_fight(workers.len()) {
        idle.extend(workers.split_off(1));
        idle.iter_mut().for_each(Worker::rest);
    }
    if !unrelated.is_empty() {
        let is_simple = engine.baseline.opaque.is_empty() && placement.unplaced.is_empty();
        if is_simple && strays(&workers).is_empty() {
            job.journal.inspect(|journal| journal.note_probes(job.targets, &open));
            job.judge_all(&mut workers, &open, |worker, it| engine.look_for_a_kill(worker, it))?;
            open.retain(|switch| lock(&engine.missed).contains_key(switch));
            if open.is_empty() {
                job.context.clock.enter(Stage::Copy);
                dismiss(workers, idle);
                return Ok(Ok((Vec::new(), None)));
            }
        }
        add_unrelated(&mut engine.baseline, &mut workers, &unrelated)?;
    }
    if engine.baseline.passed == 0 {
        return Ok(Err("no test passes on the instrumented code".into()));
    }
    let plain_files = if engine.baseline.opaque.is_empty() {
        None
    } else {
        workers.iter_mut().for_each(Worker::rest);
        Some(files_for_plain_runs(job, &engine.baseline)?)
    };
    let count = TestCount::of(job, &outline, engine.baseline.passed, plain_files.as_deref())?;
    engine.partial = plain_files.map(|files| Mutex::new(Batch { files, ..Batch::default() }));

    let mut unswitched: HashMap<Switch, String> = placement.unplaced.into_iter().collect();
    let reason = "it runs in the build, the config or a global set-up";
    let strays = strays(&workers);
    unswitched.extend(strays.iter().map(|&switch| (switch, reason.into())));
    // What has started before the trials can run any code for them, and no trace shows it.
    let placed = (0..job.targets.len() as Switch)
        .filter(|it| strays.is_empty() && !settled.contains(it) && !unswitched.contains_key(it));
    job.journal.inspect(|journal| journal.note_probes(job.targets, &Vec::from_iter(placed)));
    let (mut switched, referred): (Vec<Switch>, Vec<Switch>) =
        open.into_iter().partition(|switch| !unswitched.contains_key(switch));
    if let Some(reason) = outline.incomplete {
        job.context.notice(format!("Each unnoticed mutant gets a plain run too, as {reason}."));
        engine.unconfirmed.extend(switched.iter().map(|&switch| (switch, reason.clone())));
    }
    let refer = |switch| Fallback { switch, reason: unswitched.remove(&switch), so_far: None };
    lock(&engine.whole).fallbacks.extend(referred.into_iter().map(refer));
    if engine.partial.is_none()
        && !switched.is_empty()
        && (0..job.targets.len() as Switch).all(|it| engine.baseline.coverage.of(it).is_empty())
    {
        job.context.notice("No test reaches any mutant. If the tests load built output, set `build` in incisor.toml.".into());
    }
    if job.context.standby.is_none() {
        switched.sort_by_key(|&it| order::needs_its_neighbours(engine.baseline.coverage.of(it)));
    }
    job.judge_all(&mut workers, &switched, |worker, switch| engine.judge(worker, switch))?;
    if let Some(matrix) = &engine.matrix {
        job.context.tests.add_idle(matrix.idle());
    }
    job.context.clock.enter(Stage::Copy);
    dismiss(workers, idle);
    let batches = [Some(engine.whole), engine.partial].into_iter().flatten();
    Ok(Ok((batches.map(|batch| std::mem::take(&mut *lock(&batch))).collect(), count)))
}

/// Records the verdicts that need no test, and returns their switches.
fn settle(
    job: &Job<'_>,
    unbuildable: Vec<(Switch, String)>,
    ignored: Vec<LeftOut>,
) -> HashSet<Switch> {
    let mut settled = HashSet::new();
    for (switch, message) in unbuildable {
        job.record(switch, Verdict::new(Status::CompileError, Some(message)));
        settled.insert(switch);
    }
    for left_out in ignored {
        settled.insert(left_out.switch);
        job.record(left_out.switch, left_out.into());
    }
    settled
}

fn add_unrelated(
    baseline: &mut Baseline,
    workers: &mut [Worker<'_>],
    suites: &[String],
) -> Step<()> {
    let context = workers[0].job.context;
    context.phase("Running the other tests, to see whether they reach the rest");
    context.clock.enter(Stage::Baseline);
    let firsts = Baseline::run_once(workers, suites)?;
    // What has run a mutant is confined more closely than a baseline is.
    if !firsts.iter().all(Run::is_sound) {
        workers.iter_mut().for_each(Worker::rest);
    }
    baseline.extend(workers, suites, firsts)
}

/// A lone suite keeps just one worker busy, so the plain run that counts the tests is made meanwhile.
fn first_runs(workers: &mut [Worker<'_>], outline: &Outline, suites: &[String]) -> Step<Vec<Run>> {
    let (job, number) = (workers[0].job, workers.len());
    if let ([suite], Some(_)) = (suites, job.context.standby) {
        // Each has to load the suite anyway, and would otherwise do so after the first.
        let runs = each(workers, |it| {
            Baseline::run_once(std::slice::from_mut(it), std::slice::from_ref(suite))
        })?;
        return Ok(runs.into_iter().next().unwrap_or_default());
    }
    let is_wanted = outline.suites.len() == 1 && TestCount::needs_a_plain_run(job, outline);
    if !is_wanted || number == 1 || job.may_fight(number) {
        return Baseline::run_once(workers, suites);
    }
    std::thread::scope(|scope| {
        let plain = scope.spawn(|| reference::try_once(job, number - 1));
        let firsts = Baseline::run_once(workers, suites);
        plain.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(firsts)
    })
}

fn strays(workers: &[Worker<'_>]) -> Vec<Switch> {
    workers.iter().flat_map(|worker| worker.job.runner.strays(worker.copy())).collect()
}

/// Ending a runner and removing its copy takes a while, so all do it at once.
fn dismiss<'a>(workers: Vec<Worker<'a>>, idle: Vec<Worker<'a>>) {
    std::thread::scope(|scope| {
        workers.into_iter().chain(idle).for_each(|worker| drop(scope.spawn(|| drop(worker))))
    });
}

/// Keeps the workers that start. The others may have lost a race for a port in a global set-up.
fn start<'a>(workers: &mut Vec<Worker<'a>>, idle: &mut Vec<Worker<'a>>) -> Step<Attempt<Outline>> {
    let context = workers[0].job.context;
    let mut outlines = each(workers, Worker::start)?;
    let Some(first) = outlines.iter().position(Result::is_ok) else {
        return Ok(outlines.swap_remove(0));
    };
    if let Some(Err(reason)) = outlines.iter().find(|outline| outline.is_err()) {
        context.notice(format!("Using fewer workers, as for some {reason}."));
    }
    idle.extend(workers.extract_if(.., |worker| outlines[worker.number].is_err()));
    let outline = outlines.swap_remove(first);
    if outline.as_ref().is_ok_and(|outline| outline.serial) && workers.len() > 1 {
        context
            .notice("Using one worker, as the project runs its test files one at a time.".into());
        // A teardown could take away what the remaining worker needs, so that one starts anew.
        workers.iter_mut().for_each(Worker::rest);
        idle.extend(workers.split_off(1));
    }
    Ok(outline)
}

/// The test files that fail when instrumented, if they pass on their own; or else all, as an empty list.
fn files_for_plain_runs(job: &Job<'_>, baseline: &Baseline) -> Step<Vec<PathBuf>> {
    let files = baseline
        .opaque
        .iter()
        .map(|(_, file)| file.clone().filter(|file| !file.as_os_str().is_empty()));
    let mut files: Vec<PathBuf> = files.collect::<Option<_>>().unwrap_or_default();
    match reference::check(job, &files) {
        Err(Stop::Void(_) | Stop::NoTests(_))
            if !files.is_empty() && !job.context.unrelated.are_red() =>
        {
            files.clear();
            reference::check(job, &files)?;
        }
        checked => drop(checked?),
    }
    let names: Vec<&str> = baseline.opaque.iter().map(|(name, _)| name.as_str()).collect();
    job.context.notice(format!(
        "These tests read the source or fail when it is instrumented, so they get a plain run for each mutant that the others miss: {}.",
        names.join(", ")
    ));
    Ok(files)
}
