//! The fast engine's baseline: runs every suite with no mutant, to learn what it covers and costs,
//! and whether a warm worker can be trusted with it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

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
        for (name, first) in names.iter().zip(firsts) {
            let file = first.seen.failures.first().map(|failure| PathBuf::from(&failure.file));
            let file =
                file.or_else(|| first.seen.tests.first().map(|test| PathBuf::from(&test.file)));
            let hopeless = !first.is_sound() && self.opaque.len() >= MOST_DIAGNOSED_AS_BROKEN;
            if hopeless || first.seen.reads_source || !self.add(workers, name, first)? {
                self.opaque.push((name.clone(), file));
            }
        }
        Ok(())
    }

    /// Returns whether the suite can be used.
    fn add(&mut self, workers: &mut [Worker<'_>], name: &str, mut first: Run) -> Step<bool> {
        let job = workers[0].job;
        // Any other worker would first have to load the suite, while this one waits.
        workers.swap(0, workers.iter().position(|it| it.number == first.worker).unwrap_or(0));
        let needed = if job.may_fight(workers.len()) { workers.len() } else { 1 };
        let workers = &mut workers[..needed];
        let mut suite = Suite::new(name, first.took);
        if !first.is_sound() {
            let Some(clean) = clean_run(workers, &mut suite)? else { return Ok(false) };
            first = clean;
        }
        suite.timed(first.took);
        let is_needed = switches_in(&first.seen).next().is_some();
        let (repeated, repeats) = match is_needed {
            true => repeat(workers, &suite, &first.seen)?,
            false => (Some(Vec::new()), Vec::new()),
        };
        if !repeats.iter().all(Run::is_sound)
            && allow_for_failure(&mut workers[0], &suite)?.is_some()
        {
            return Ok(false);
        }
        let runs: Vec<&Run> = std::iter::once(&first).chain(&repeats).collect();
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
        self.passed += suite.count.unwrap_or(0);
        job.journal.inspect(|journal| journal.note_count(Some(name), suite.count));
        self.coverage.add(
            self.suites.len() as u32,
            suite.tests.len(),
            runs.iter().map(|run| &run.seen),
        );
        self.reasons.add(self.suites.len() as u32, &first.seen, repeats.iter().map(|it| &it.seen));
        self.suites.push(suite);
        Ok(true)
    }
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
