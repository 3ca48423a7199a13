//! Finds out why tests have failed without a mutant.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::time::Duration;

use incisor_model::{Failure, TestId};
use incisor_protocol::{Step, Stop};

use crate::suite::{Care, Suite};
use crate::worker::{Run, Worker};

const TRIES_AFTER_A_PASS: usize = 5;
const DIAGNOSIS_BUDGET: Duration = Duration::from_secs(4);
const DIAGNOSIS_RUNS: (usize, usize) = (4, 20);

pub(crate) enum Health {
    /// It passes every time when it has the machine to itself.
    Sound,
    /// The cause is found, and later trials allow for it.
    Explained,
    /// It fails every time.
    Broken(Box<Run>),
}

/// Finds out why a suite has failed without a mutant.
pub(crate) fn diagnose(worker: &mut Worker<'_>, suite: &Suite) -> Step<Health> {
    let job = worker.job;
    let repeat = |worker: &mut Worker<'_>, care, times| -> Step<Vec<Run>> {
        (0..times).map(|_| worker.run(worker.control(suite), care)).collect()
    };
    let mut runs = Vec::new();
    let tries = if suite.has_passed { TRIES_AFTER_A_PASS } else { 1 };
    while !runs.last().is_some_and(Run::is_sound) {
        if runs.len() == tries {
            return Ok(Health::Broken(Box::new(runs.swap_remove(tries - 1))));
        }
        // A service that is starting again needs a moment, and the pauses add up to the slack.
        job.runner.pause(job.options.timeout * runs.len() as u32 / 10);
        runs.extend(repeat(worker, Care::FULL, 1)?);
    }
    let times = suite.runs_within(DIAGNOSIS_BUDGET).clamp(DIAGNOSIS_RUNS.0, DIAGNOSIS_RUNS.1);
    let mut later = repeat(worker, Care { alone: true, ..suite.care() }, times)?;
    let mut warm = later.iter().filter(|run| !run.seen.fresh).peekable();
    let cold = warm.peek().is_some() && warm.all(|run| !run.is_sound());
    if cold {
        suite.cold.store(true, Ordering::Relaxed);
        job.context.notice(format!(
            "{} fails in a warm worker, so it gets a new one each time.",
            suite.name
        ));
        later = repeat(worker, Care::FULL, 2)?;
    }
    // A flaky test would hardly fail so often running, and then not at all.
    let has_recovered = runs.len() > 2 && later.iter().all(Run::has_no_fault);
    if has_recovered && !suite.has_had_an_outage.swap(true, Ordering::Relaxed) {
        job.context.notice("The tests failed for a while with no mutant in place, as in an outage. No failure from that time counts.".into());
        return Ok(Health::Explained);
    }
    runs.extend(later);

    let failures = runs.iter().flat_map(|run| &run.seen.failures);
    let flaky: BTreeMap<TestId, &Failure> =
        failures.map(|failure| (worker.test_id(failure), failure)).collect();
    for (&test, failure) in &flaky {
        job.context.tests.mark_flaky(test);
        job.journal.inspect(|journal| journal.record_flaky(test));
        suite.has_flaky_tests.store(true, Ordering::Relaxed);
        let name = format!("{} {:?}", failure.file, failure.name);
        job.context.notice(format!(
            "{} both passes and fails on the same code, so it kills nothing.",
            name.trim()
        ));
    }
    Ok(if cold || !flaky.is_empty() { Health::Explained } else { Health::Sound })
}

/// For a suite that has failed beside other workers. Returns the last run if it is broken.
pub(crate) fn allow_for_failure(worker: &mut Worker<'_>, suite: &Suite) -> Step<Option<Box<Run>>> {
    match diagnose(worker, suite)? {
        Health::Broken(run) => return Ok(Some(run)),
        Health::Explained => {}
        Health::Sound => {
            suite.contested.store(true, Ordering::Relaxed);
            worker.job.note_fight(&suite.name);
            let name = if suite.name.is_empty() { "The suite" } else { &suite.name };
            worker
                .job
                .context
                .notice(format!("{name} fails beside other workers, so it runs alone."));
        }
    }
    Ok(None)
}

/// For tests that broke midway, as when their database went down for good.
pub(crate) fn broken(run: &Run) -> Stop {
    let failure = run.seen.failures.first().map(|it| format!("{}: {}", it.name, it.message));
    Stop::Broken(format!(
        "the tests passed at the start, but now fail with no mutant in place.\n\n{}",
        failure.as_deref().unwrap_or(run.seen.output.trim_end())
    ))
}
