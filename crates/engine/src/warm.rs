//! Looks for quick kills in a runner's warm process, and believes them only of tests that can run
//! there again and again.

use std::sync::atomic::Ordering;

use incisor_model::{Judgement, WarmRun};
use incisor_protocol::{Step, Trial};

use crate::order::{self, MOST_STRIKES};
use crate::suite::{Care, Suite};
use crate::worker::{Run, Worker};

/// Tries as much of `trial` as suits a warm process. Returns the tests that were tried and their
/// run, unless there are none or the result may be the warm process's own doing.
pub(crate) fn attempt(
    worker: &mut Worker<'_>,
    suite: &Suite,
    trial: &Trial<'_>,
    care: Care,
) -> Step<Option<(Vec<u32>, Run)>> {
    let state = worker.shared_state(suite).filter(|it| !(care.fresh || it.is_cold));
    let tests = state.map_or_else(Vec::new, |state| order::for_warm_process(trial, suite, state));
    if tests.is_empty() {
        return Ok(None);
    }
    let run = ask(worker, suite, trial, &tests, care)?;
    if let Some(&last) = ran(&run, &tests).last()
        && !run.has_no_fault()
        && !(trial.mutant.is_some() && is_repeatable(worker, suite, last, care)?)
    {
        suite.tests[last as usize].strikes.store(MOST_STRIKES, Ordering::Relaxed);
        return Ok(None);
    }
    Ok(Some((tests, run)))
}

fn is_repeatable(worker: &mut Worker<'_>, suite: &Suite, test: u32, care: Care) -> Step<bool> {
    let known = &suite.tests[test as usize].is_repeatable;
    if !known.load(Ordering::Relaxed) {
        let control = worker.control(suite);
        let twice = ask(worker, suite, &control, &[test, test], care)?;
        let is_clean = twice.seen.warm.is_some_and(|warm| !warm.left_traces);
        known.fetch_or(is_clean && twice.judgement == Judgement::Passed, Ordering::Relaxed);
    }
    Ok(known.load(Ordering::Relaxed))
}

fn ask(
    worker: &mut Worker<'_>,
    suite: &Suite,
    trial: &Trial<'_>,
    tests: &[u32],
    care: Care,
) -> Step<Run> {
    let run = worker.run(Trial { tests: Some(tests), warm: true, ..trial.clone() }, care)?;
    if let Some(WarmRun { left_traces: true, .. }) = run.seen.warm {
        for &test in ran(&run, tests) {
            suite.tests[test as usize].strikes.fetch_add(1, Ordering::Relaxed);
        }
    }
    Ok(run)
}

/// The tests that the warm process got to.
fn ran<'t>(run: &Run, tests: &'t [u32]) -> &'t [u32] {
    &tests[..run.seen.warm.map_or(0, |warm| tests.len().min(warm.ran))]
}
