//! The fast engine's baseline: runs every suite with no mutant, to learn what it covers and costs,
//! and whether a warm worker can be trusted with it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use incisor_host::each;
use incisor_model::{Observation, Switch};
use incisor_protocol::{Step, Trial};

use crate::coverage::{Coverage, switches_in};
use crate::health::{allow_for_failure, stress};
use crate::share::share;
use crate::suite::{Care, Suite, SuiteTest, footprint};
use crate::worker::{Run, Worker};

const TRIES_FOR_A_CLEAN_RUN: usize = 6;
/// With this many suites broken, a plain run is quicker than a look at each.
const MOST_DIAGNOSED_AS_BROKEN: usize = 3;

pub(crate) struct Baseline {
    pub suites: Vec<Suite>,
    pub coverage: Coverage,
    /// Switches that a worker reached once and never again: something remembers them between trials.
    pub remembered: HashSet<Switch>,
    /// Suites that fail when instrumented or that read the source, each with its file if that is known.
    pub opaque: Vec<(String, Option<PathBuf>)>,
    pub passed: u32,
}

impl Baseline {
    /// Each suite's first run, with the number of the worker that made it.
    pub fn run_once(workers: &mut [Worker<'_>], names: &[String]) -> Step<Vec<(usize, Run)>> {
        let record = |worker: &mut Worker<'_>, name: &String| {
            Ok((
                worker.number,
                worker.run(Trial { record: true, ..worker.first_trial(name) }, Care::NONE)?,
            ))
        };
        if let [only] = names {
            // The other workers would sit idle now, and have to warm up later.
            let mut runs = each(workers, |worker| record(worker, only))?;
            let sound = runs.iter().position(|(_, run)| run.is_sound());
            Ok(vec![runs.swap_remove(sound.unwrap_or(0))])
        } else {
            share(workers, names, record)
        }
    }

    pub fn take(
        workers: &mut [Worker<'_>],
        names: &[String],
        firsts: Vec<(usize, Run)>,
    ) -> Step<Self> {
        let mut baseline = Self {
            suites: Vec::new(),
            coverage: Coverage::new(workers[0].job.targets.len()),
            remembered: HashSet::new(),
            opaque: Vec::new(),
            passed: 0,
        };
        for (name, (worker, first)) in names.iter().zip(firsts) {
            let file = first.seen.failures.first().map(|failure| PathBuf::from(&failure.file));
            let file =
                file.or_else(|| first.seen.tests.first().map(|test| PathBuf::from(&test.file)));
            let hopeless = !first.is_sound() && baseline.opaque.len() >= MOST_DIAGNOSED_AS_BROKEN;
            if hopeless || first.seen.reads_source || !baseline.add(workers, name, worker, first)? {
                baseline.opaque.push((name.clone(), file));
            }
        }
        Ok(baseline)
    }

    /// Returns whether the suite can be used.
    fn add(
        &mut self,
        workers: &mut [Worker<'_>],
        name: &str,
        mut first_worker: usize,
        mut first: Run,
    ) -> Step<bool> {
        let mut suite = Suite::new(name, first.took);
        if !first.is_sound() {
            let Some(clean) = clean_run(workers, &mut suite)? else { return Ok(false) };
            (first_worker, first) = (workers[0].number, clean);
        }
        suite.timed(first.took);
        let mut repeats = Vec::new();
        if switches_in(&first.seen).next().is_some() {
            repeats = stress(workers, &suite, true)?;
            if !repeats.iter().flatten().all(Run::is_sound) {
                if allow_for_failure(&mut workers[0], &suite)?.is_some() {
                    return Ok(false);
                }
            } else if let Some((_, again)) =
                workers.iter().zip(&repeats).find(|(worker, _)| worker.number == first_worker)
            {
                let still: HashSet<Switch> =
                    again.iter().flat_map(|run| switches_in(&run.seen)).collect();
                self.remembered
                    .extend(switches_in(&first.seen).filter(|switch| !still.contains(switch)));
            }
        }
        let runs: Vec<&Run> = std::iter::once(&first).chain(repeats.iter().flatten()).collect();
        let sound = || runs.iter().filter(|run| run.is_sound());
        sound().for_each(|run| suite.timed(run.took));
        suite.hits = sound().map(|run| run.seen.hits).max().unwrap_or(0);
        suite.busy = first.seen.busy.as_ref().map(|busy| busy.iter().copied().collect());
        suite.tests = tests_of(&workers[0], &first.seen, &runs);
        if runs.iter().any(|run| !run.seen.covers.is_empty()) {
            let mut files = first.seen.tests.iter().map(|test| test.file.as_str());
            let file = files.next().filter(|&file| files.all(|other| other == file));
            suite.outside = Some(
                workers[0].job.test_id(file.unwrap_or(""), "(imports, hooks and child processes)"),
            );
        }
        if !repeats.is_empty() {
            suite.overhead = overhead(&mut workers[0], &suite)?;
        }
        suite.count = first.count();
        self.passed += suite.count.unwrap_or(0);
        workers[0].job.journal.inspect(|journal| journal.note_count(Some(name), suite.count));
        self.coverage.add(
            self.suites.len() as u32,
            suite.tests.len(),
            runs.iter().map(|run| &run.seen),
        );
        self.suites.push(suite);
        Ok(true)
    }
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

/// Times a trial of the quickest test.
fn overhead(worker: &mut Worker<'_>, suite: &Suite) -> Step<Option<Duration>> {
    let running = (0..).zip(&suite.tests).filter(|(_, test)| test.runs);
    let quickest = running.min_by(|(_, a), (_, b)| a.ms.total_cmp(&b.ms));
    let Some((at, _)) = quickest.filter(|_| suite.tests.len() > 1) else { return Ok(None) };
    let only = [at];
    let trial = Trial { tests: Some(&only), ..worker.control(suite) };
    let first = worker.run_some(suite, trial.clone(), suite.care())?;
    // A runner may have had to prepare for small trials, as by starting its warm process.
    if first.seen.warm.is_none() && first.took >= Duration::from_millis(50) {
        return Ok(Some(first.took));
    }
    Ok(Some(first.took.min(worker.run_some(suite, trial, suite.care())?.took)))
}

fn tests_of(worker: &Worker<'_>, first: &Observation, runs: &[&Run]) -> Vec<SuiteTest> {
    let quickest = |at: usize| {
        let times = runs.iter().filter_map(|run| run.seen.tests.get(at)).filter(|test| test.passed);
        times.map(|test| test.ms).reduce(f64::min).unwrap_or(0.0)
    };
    let describe = |(at, test): (usize, &incisor_model::TestRun)| {
        let id = worker.job.test_id(&test.file, &test.name);
        SuiteTest::new(id, quickest(at), test.passed, footprint(&test.covers))
    };
    first.tests.iter().enumerate().map(describe).collect()
}
