//! Tries the mutants that the project's tests missed against the payload cases.

use std::collections::{HashMap, HashSet};

use incisor_engine::{Job, RunContext, Verdict};
use incisor_host::Deadline;
use incisor_model::{Engine, Judgement, Status, Switch, Why, judge};
use incisor_protocol::{Runner, Step, Stop, Target};
use incisor_runners::{Guards, Harness, Payloads, Project};

/// Opens the reason for a timeout that the payload cases caused.
pub const IN_THE_PAYLOAD_CASES: &str = "in the payload cases";

pub(crate) fn rematch<'a>(
    context: &RunContext<'_>,
    engine: Engine,
    harness: &Harness<'_>,
    projects: &[Project<'a>],
    verdicts: &mut HashMap<&'a str, Verdict>,
) -> Step<()> {
    let payloads = harness.payloads;
    let mut targets = Vec::new();
    let mut reached = HashSet::new();
    for project in projects.iter().filter(|it| can_be_loaded(it, context, payloads)) {
        let is_missed = |target: &&Target<'a>| {
            verdicts.get(target.mutant.id.as_str()).is_some_and(|it| it.status.is_undetected())
        };
        let missed = project.targets.iter().filter(is_missed).filter(|it| is_open(it, payloads));
        let (handmade, generated): (Vec<Target<'a>>, Vec<_>) =
            missed.partition(|target| target.mutant.is_handmade());
        let reach = match engine {
            Engine::Fast => context.confined(|| reach(context, harness, project, &generated))?,
            Engine::Reference => None,
        };
        for (target, switch) in generated.into_iter().zip(0..) {
            if reach.as_ref().is_some_and(|it| it.hit.contains(&switch)) {
                reached.insert(target.mutant.id.as_str());
            } else if reach.as_ref().is_some_and(|it| !it.unknown.contains(&switch)) {
                continue;
            }
            targets.push(target);
        }
        targets.extend(handmade);
    }
    if targets.is_empty() {
        return Ok(());
    }

    let job = Job::new(context, "", harness, &targets);
    let outcome = job.run(Engine::Reference);
    harness.notice().into_iter().for_each(|text| context.notice(text));
    if let Err(Stop::Void(_) | Stop::NoTests(_)) = outcome {
        context.notice(
            "The payload cases do not pass with no mutant in place, so they kill nothing. Run `incisor payloads` to see why.".into(),
        );
        return Ok(());
    }
    for (target, second) in targets.iter().zip(job.into_verdicts()) {
        let id = target.mutant.id.as_str();
        // A mutant that the run did not get to is no survivor yet.
        if let (Some(first), Some(second)) = (verdicts.remove(id), second) {
            let cases = || context.tests.id(&payloads.file, "(payload cases)");
            verdicts.insert(id, combine(first, second, reached.contains(id), cases));
        }
    }
    outcome
}

fn combine(
    mut first: Verdict,
    mut second: Verdict,
    reached: bool,
    cases: impl Fn() -> incisor_model::TestId,
) -> Verdict {
    first.duration += second.duration;
    if second.status.is_detected() {
        second.evidence.reached = reached.then_some(true);
        if second.status == Status::Timeout {
            second.reason = second.reason.map(|why| format!("{IN_THE_PAYLOAD_CASES}, {why}"));
        }
        first.covered_by.extend(second.killed_by);
        return Verdict { covered_by: first.covered_by, duration: first.duration, ..second };
    }
    if second.status == Status::Survived && reached {
        first.status = Status::Survived;
        first.evidence.reached = Some(true);
        // The cases may have had values that the tests lack.
        if first.evidence.why != Some(Why::Unchecked) {
            (first.evidence.why, first.evidence.seen) = (Some(Why::Unknown), None);
        }
        first.covered_by.push(cases());
        *first.tests_completed.get_or_insert(0) += second.tests_completed.unwrap_or(0);
    }
    first
}

fn can_be_loaded(project: &Project<'_>, context: &RunContext<'_>, payloads: &Payloads) -> bool {
    !project.runner.capabilities().needs_build
        || context.options.has_build
        || matches!(payloads.guards, Guards::Command(_))
}

/// Not one whose author says which test must notice it, nor one that edits the harness.
fn is_open(target: &Target<'_>, payloads: &Payloads) -> bool {
    let others = target.expectation().into_iter().flat_map(|it| &it.other_edits);
    let mut edited = others.map(|edit| &edit.path).chain([&target.file.path]);
    target.tests().is_empty()
        && !target.expectation().is_some_and(|it| it.expects_a_failure())
        && !edited.any(|path| payloads.is_harness(path))
}

struct Reach {
    hit: HashSet<Switch>,
    /// No probe tells of these.
    unknown: HashSet<Switch>,
}

/// Runs the cases once on instrumented code. `None` where that cannot tell what they reach.
fn reach(
    context: &RunContext<'_>,
    harness: &Harness<'_>,
    project: &Project<'_>,
    targets: &[Target<'_>],
) -> Step<Option<Reach>> {
    if targets.is_empty() || !project.runner.capabilities().probes_anywhere {
        return Ok(None);
    }
    let mut copies = context.copies(1)?;
    let Ok(placement) = project.runner.instrument(&mut copies, targets)? else { return Ok(None) };
    let deadline = &Deadline::after(context.options.baseline_timeout);
    match harness.observe(&copies[0], true, deadline) {
        Ok(seen) if judge(&seen, |_| false) == Judgement::Passed => {}
        Ok(_) | Err(Stop::Void(_)) => return Ok(None),
        Err(stop) => return Err(stop),
    }
    let unknown = placement.unplaced.into_iter().chain(placement.unconfirmed).map(|it| it.0);
    let hit = harness.strays(&copies[0]).into_iter().collect();
    Ok(Some(Reach { hit, unknown: unknown.collect() }))
}
