//! The fast engine's baseline: runs every suite with no mutant, to learn what it covers and costs,
//! and whether a warm worker can be trusted with it.

use std::collections::BTreeSet;
use std::iter::once;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use incisor_host::each;
use incisor_model::Observation;
use incisor_protocol::{Step, Trial};

use crate::Job;
use crate::coverage::{Coverage, switches_in};
use crate::health::allow_for_failure;
use crate::repeats::{sample, stress};
use crate::share::share;
use crate::suite::{Care, Suite, SuiteTest, footprint};
use crate::why::Reasons;
use crate::worker::{Run, Worker};

const TRIES_FOR_A_CLEAN_RUN: usize = 6;
/// With this many suites broken, a plain run is quicker than a look at each.
const MOST_DIAGNOSED_AS_BROKEN: usize = 3;

pub(crate) struct Baseline {
    pub suites: Vec<Suite>,
    pub coverage: Coverage,
    pub reasons: Reasons,
    /// Suites that fail when instrumented or that read the source, each with its file if that is known.
    pub opaque: Vec<(String, Option<PathBuf>)>,
    pub passed: u32,
}

impl Baseline {
    pub fn new(switches: usize) -> Self {
        Self {
            suites: Vec::new(),
            coverage: Coverage::new(switches),
            reasons: Reasons::default(),
            opaque: Vec::new(),
            passed: 0,
        }
    }

    /// Each suite's first run, by whichever worker is free.
    pub fn run_once(workers: &mut [Worker<'_>], names: &[String]) -> Step<Vec<Run>> {
        share(workers, names, |worker, name| {
            let run = worker.run(Trial { record: true, ..worker.first_trial(name) }, Care::NONE)?;
            note_what_is_related(worker, name, &run.seen);
            Ok(run)
        })
    }

    pub fn extend(
        &mut self,
        workers: &mut [Worker<'_>],
        names: &[String],
        firsts: Vec<Run>,
    ) -> Step<()> {
        Worker::pool_shared_state(workers);
        let job = workers[0].job;
        let broken = AtomicUsize::new(self.opaque.len());
        let look = |workers: &mut [Worker<'_>], at: usize| -> Step<_> {
            let (name, first) = (&names[at], &firsts[at]);
            let is_hopeless = !first.is_sound() && broken.load(Relaxed) >= MOST_DIAGNOSED_AS_BROKEN;
            let is_opaque = is_hopeless || first.seen.reads_source;
            let examined = if is_opaque { None } else { examine(workers, name, first)? };
            broken.fetch_add(examined.is_none().into(), Relaxed);
            Ok((at, examined))
        };
        // Any other worker would first have to load the suite.
        let has_loaded = |number: usize, at: usize| firsts[at].worker == number;
        let mut all = Vec::new();
        if names.len() == 1 || job.may_fight(workers.len()) {
            let needed = if job.may_fight(workers.len()) { workers.len() } else { 1 };
            for at in 0..names.len() {
                workers
                    .swap(0, workers.iter().position(|it| has_loaded(it.number, at)).unwrap_or(0));
                all.push(look(&mut workers[..needed], at)?);
            }
        } else {
            let shares = each(workers, |worker| {
                let number = worker.number;
                let own = (0..names.len()).filter(|&at| has_loaded(number, at));
                own.map(|at| look(std::slice::from_mut(worker), at)).collect::<Step<Vec<_>>>()
            })?;
            all.extend(shares.into_iter().flatten());
            all.sort_unstable_by_key(|&(at, _)| at);
        }
        for ((name, first), (_, examined)) in names.iter().zip(&firsts).zip(all) {
            match examined {
                Some(Examined { suite, clean, repeats }) => {
                    self.add(job, suite, clean.as_ref().unwrap_or(first), &repeats);
                }
                None => {
                    let failed = first.seen.failures.first().map(|failure| &failure.file);
                    let file = failed.or(first.seen.tests.first().map(|test| &test.file));
                    self.opaque.push((name.clone(), file.map(PathBuf::from)));
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, job: &Job<'_>, suite: Suite, first: &Run, repeats: &[Run]) {
        self.passed += suite.count.unwrap_or(0);
        job.journal.inspect(|journal| journal.note_count(Some(&suite.name), suite.count));
        let (number, repeats) = (self.suites.len() as u32, repeats.iter().map(|it| &it.seen));
        self.coverage.add(number, suite.tests.len(), once(&first.seen).chain(repeats.clone()));
        self.reasons.add(number, &first.seen, repeats);
        self.suites.push(suite);
    }
}

/// A suite that can be used.
struct Examined {
    suite: Suite,
    /// In the place of a first run that failed.
    clean: Option<Run>,
    repeats: Vec<Run>,
}

/// Repeats and times a suite after its first run. `None` if it cannot be used.
fn examine(workers: &mut [Worker<'_>], name: &str, first: &Run) -> Step<Option<Examined>> {
    let job = workers[0].job;
    let mut suite = Suite::new(name, first.took);
    let clean = if first.is_sound() { None } else { clean_run(workers, &mut suite)? };
    let Some(first) = clean.as_ref().or(first.is_sound().then_some(first)) else { return Ok(None) };
    suite.timed(first.took);
    let is_needed = switches_in(&first.seen).next().is_some();
    let (repeated, repeats) = match is_needed {
        true => repeat(workers, &suite, &first.seen)?,
        false => (Some(Vec::new()), Vec::new()),
    };
    if !repeats.iter().all(Run::is_sound) && allow_for_failure(&mut workers[0], &suite)?.is_some() {
        return Ok(None);
    }
    let runs: Vec<&Run> = once(first).chain(&repeats).collect();
    suite.set_tests(tests_of(job, &first.seen, &runs), repeated.as_deref());
    let whole = repeats.iter().filter(|run| repeated.is_none() && run.is_sound());
    whole.for_each(|run| suite.timed(run.took));
    let sound = runs.iter().filter(|run| run.is_sound());
    suite.hits = sound.map(|run| run.seen.hits).max().unwrap_or(0);
    suite.busy = first.seen.busy.as_ref().map(|busy| busy.iter().copied().collect());
    if runs.iter().any(|run| !run.seen.covers.is_empty()) {
        let mut files = first.seen.tests.iter().map(|test| test.file.as_str());
        let file = files.next().filter(|&file| files.all(|other| other == file));
        suite.outside =
            Some(job.test_id(file.unwrap_or(""), "(imports, hooks and child processes)"));
    }
    if is_needed {
        suite.overhead = overhead(&mut workers[0], &suite)?;
    }
    suite.count = first.count();
    Ok(Some(Examined { suite, clean, repeats }))
}

/// The imports were no good guide to a test file that has loaded or run mutated code.
fn note_what_is_related(worker: &Worker<'_>, suite: &str, seen: &Observation) {
    let job = worker.job;
    let is_mutated = |module: &String| job.targets.iter().any(|it| module.ends_with(&it.file.path));
    let is_assumed = job.context.unrelated.has(&job.path_of(suite));
    let has_loaded = is_assumed && (!seen.covers.is_empty() || seen.modules.iter().any(is_mutated));
    let covering = seen.tests.iter().filter(|test| !test.covers.is_empty());
    let files = covering.map(|test| &*test.file).chain(has_loaded.then_some(suite));
    for file in BTreeSet::from_iter(files) {
        job.context.unrelated.retract(&job.path_of(file));
    }
}

/// Returns the tests that were repeated, or `None` for all, with their runs.
fn repeat(
    workers: &mut [Worker<'_>],
    suite: &Suite,
    first: &Observation,
) -> Step<(Option<Vec<u32>>, Vec<Run>)> {
    if let Some(tests) = sample(first, workers[0].job.may_fight(workers.len())) {
        let runs = stress(workers, suite, Some(&tests), true)?;
        // Tests that fail even by themselves need the others.
        let by_themselves = Trial { tests: Some(&tests), ..workers[0].control(suite) };
        if runs.iter().all(Run::is_sound) || workers[0].run(by_themselves, Care::FULL)?.is_sound() {
            return Ok((Some(tests), runs));
        }
    }
    Ok((None, stress(workers, suite, None, true)?))
}

/// For a suite whose first run failed: a run in which nothing does, if one can be had.
fn clean_run(workers: &mut [Worker<'_>], suite: &mut Suite) -> Step<Option<Run>> {
    let trial = Trial { record: true, ..workers[0].first_trial(&suite.name) };
    // Most often an earlier suite left something behind, and a new process is all it takes.
    let mut run = workers[0].run(trial.clone(), Care::FULL)?;
    if !run.is_sound() && allow_for_failure(&mut workers[0], suite)?.is_some() {
        return Ok(None);
    }
    for _ in 0..TRIES_FOR_A_CLEAN_RUN {
        if run.has_no_fault() {
            (suite.slowest, suite.quickest) = (run.took, run.took);
            return Ok(Some(run));
        }
        run = workers[0].run(trial.clone(), Care::FULL)?;
    }
    Ok(None)
}

/// Times a trial of the quickest test that has been repeated.
fn overhead(worker: &mut Worker<'_>, suite: &Suite) -> Step<Option<Duration>> {
    let Some(at) = suite.quickest_test() else { return Ok(None) };
    let only = [at];
    let trial = Trial { tests: Some(&only), ..worker.control(suite) };
    let first = worker.run_some(suite, trial.clone(), suite.care())?;
    // A runner may have had to prepare for small trials, as by starting its warm process.
    if first.seen.warm.is_none() && first.took >= Duration::from_millis(50) {
        return Ok(Some(first.took));
    }
    Ok(Some(first.took.min(worker.run_some(suite, trial, suite.care())?.took)))
}

fn tests_of(job: &Job<'_>, first: &Observation, runs: &[&Run]) -> Vec<SuiteTest> {
    let quickest = |at: usize| {
        let times = runs.iter().filter_map(|run| run.seen.tests.get(at)).filter(|test| test.passed);
        times.map(|test| test.ms).reduce(f64::min).unwrap_or(0.0)
    };
    let describe = |(at, test): (usize, &incisor_model::TestRun)| {
        let id = job.test_id(&test.file, &test.name);
        SuiteTest::new(id, quickest(at), test.passed, footprint(&test.covers))
    };
    first.tests.iter().enumerate().map(describe).collect()
}
