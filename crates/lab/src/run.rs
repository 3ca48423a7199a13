//! One whole run: guards the owner's tree, judges every project's mutants, and writes up the report.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use incisor_engine::{
    Clock, Division, Job, Journal, Listener, Progress, ProjectCache, RunContext, Verdict,
};
use incisor_host::Tree;
use incisor_model::{Engine, Report, Result, Stage, Status, Unmeasured};
use incisor_protocol::{Step, Stop, Target, TypeFault};
use incisor_runners::{Harness, Project};

use crate::decided::{self, Decided, enter};
use crate::rematch::rematch;
use crate::{Plan, Settings, tree_check};

/// A red baseline, a changed tree or an interrupt still gives a report, which says so.
pub fn run(
    plan: &Plan,
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Report> {
    run_telling(plan, settings, progress, None)
}

/// Like [`run`]. The `listener` hears of most verdicts as they arrive.
pub fn run_telling(
    plan: &Plan,
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
    listener: Option<&(dyn Fn(Decided<'_>) + Sync)>,
) -> Result<Report> {
    let (began, clock) = (Instant::now(), Clock::start());
    let mut report = plan.listing(settings);
    let facts = &mut report.incisor;
    let (sources, unrelated_tests) = plan.surroundings()?;
    let (for_engine, for_runners) = (settings.for_engine(), settings.for_runners(sources.into()));
    let assignment = incisor_runners::assign(&plan.root, &plan.files, &for_runners)?;
    for file in &assignment.orphans {
        facts.unmeasured.push(Unmeasured {
            path: file.path.clone(),
            reason: "no test runner was found for it".into(),
        });
    }

    let harness = settings.payloads.as_ref().map(|it| Harness::new(&plan.root, &for_runners, it));
    let harness = harness.transpose()?;
    // Mutants that go on to the payload cases have been counted already.
    let rematching = AtomicBool::new(false);
    let progress = &|event: Progress| {
        let is_repeat = matches!(event, Progress::Judged { .. } | Progress::Phase(_));
        if !(is_repeat && rematching.load(Ordering::Relaxed)) {
            progress(event);
        }
    };

    let tree = Tree::containing(&plan.root, &settings.copy_exclude)?;
    let before = tree.snapshot()?;
    let targets: Vec<_> = assignment.projects.iter().flat_map(|it| &it.targets).copied().collect();
    let context = RunContext::new(&plan.root, &for_engine, &tree, &clock, &targets, progress)?;
    context.unrelated.assume(unrelated_tests);
    if let Some(why) = incisor_host::git::refusal(&plan.root) {
        context.notice(format!("Taking the project as a plain folder, as git refuses it: {why}"));
    }
    facts.confinement = Some(context.confinement());
    // A full matrix needs more than a verdict holds.
    let journal =
        (settings.journal && !settings.matrix && context.policy.watch_reads()).then(|| {
            let division = Division { test_files: &plan.test_files, parts: incisor_syntax::parts };
            let terms = settings.for_journal();
            Journal::open(&context, &before, &plan.files, &division, &terms, settings.fresh)
        });
    let journal = journal.flatten();
    let tell = |target: &Target<'_>, verdict: &Verdict| {
        // The payload cases may yet notice it.
        let is_open = harness.is_some() && verdict.status.is_undetected();
        if let Some(listener) = listener.filter(|_| !is_open && verdict.status != Status::Pending) {
            decided::tell(listener, &context.tests, target, verdict);
        }
    };
    let mut verdicts = HashMap::new();
    let mut is_broken = false;
    for project in &assignment.projects {
        let folder = if project.folder.is_empty() { "." } else { &project.folder };
        facts.test_commands.entry(folder.into()).or_insert_with(|| project.runner.test_command());
        let cache = journal.as_ref().map(|journal| {
            journal.project(&project.folder, project.runner.as_ref(), &context.tests)
        });
        let judged = judge(&context, settings, project, cache.as_ref(), &tell, &mut verdicts);
        is_broken = matches!(judged, Err(Stop::Broken(_)));
        match judged {
            Ok(()) => continue,
            // In a repository of several projects, one without tests does not void the others.
            Err(Stop::NoTests(_)) if assignment.projects.len() > 1 => {
                let files = project.targets.chunk_by(|a, b| a.file.path == b.file.path);
                let reason = format!("no test ran in {folder}");
                facts.unmeasured.extend(files.map(|it| Unmeasured {
                    path: it[0].file.path.clone(),
                    reason: reason.clone(),
                }));
                continue;
            }
            Err(Stop::Void(why) | Stop::Broken(why) | Stop::NoTests(why))
                if project.folder.is_empty() =>
            {
                facts.void = Some(why)
            }
            Err(Stop::Void(why) | Stop::Broken(why) | Stop::NoTests(why)) => {
                facts.void = Some(format!("in {folder}, {why}"))
            }
            Err(Stop::Interrupted) => facts.interrupted = true,
            Err(Stop::Failed(_)) if incisor_host::interrupt::requested() => {
                facts.interrupted = true
            }
            Err(Stop::Failed(error)) => return Err(error),
        }
        break;
    }
    let any_missed = verdicts.values().any(|verdict| verdict.status.is_undetected());
    if let Some(harness) =
        harness.filter(|_| any_missed && facts.void.is_none() && !facts.interrupted)
    {
        context.phase("Trying the payload cases on what the tests missed");
        rematching.store(true, Ordering::Relaxed);
        match rematch(&context, settings.engine, &harness, &assignment.projects, &mut verdicts) {
            Ok(()) => {}
            Err(Stop::Failed(error)) if !incisor_host::interrupt::requested() => return Err(error),
            Err(Stop::Void(why) | Stop::Broken(why) | Stop::NoTests(why)) => facts.void = Some(why),
            Err(Stop::Interrupted | Stop::Failed(_)) => facts.interrupted = true,
        }
    }
    for in_file in targets.chunk_by(|a, b| a.file.path == b.file.path) {
        let gap = in_file.iter().find_map(|it| verdicts.get(it.mutant.id.as_str())?.gap.clone());
        let path = in_file[0].file.path.clone();
        facts.unmeasured.extend(gap.map(|reason| Unmeasured { path, reason }));
    }
    facts.flaky_tests = context.tests.flaky();
    for verdict in verdicts.values_mut() {
        // Found out only after that mutant's engine had finished.
        if verdict.killed_by.is_some_and(|test| context.tests.is_flaky(test)) {
            *verdict =
                Verdict::new(Status::RuntimeError, Some("the test that failed is flaky".into()));
        }
    }
    facts.idle_tests = context.tests.idle();
    if settings.matrix && facts.idle_tests.is_none() && !facts.interrupted && facts.void.is_none() {
        context.notice("No full matrix was run: it needs the fast engine.".into());
    }
    facts.notices = context.notices();
    report.test_files = context.tests.test_files();
    facts.tree = tree_check::close(context, &tree, &before)?;
    if facts.tree.voids_the_run() || is_broken {
        journal.inspect(Journal::discard);
    } else if !facts.tree.stale.is_empty() {
        journal.inspect(|journal| journal.distrust(&facts.tree.stale));
    }
    facts.timings = settings.timings.then(|| clock.timings());
    facts.duration_ms = began.elapsed().as_millis() as u64;
    for mutant in report.files.values_mut().flat_map(|file| &mut file.mutants) {
        if let Some(verdict) = verdicts.remove(mutant.id.as_str()) {
            enter(verdict, mutant);
        }
    }
    Ok(report)
}

fn judge<'a>(
    context: &RunContext<'_>,
    settings: &Settings,
    project: &Project<'a>,
    journal: Option<&ProjectCache<'_>>,
    listener: &Listener<'_>,
    verdicts: &mut HashMap<&'a str, Verdict>,
) -> Step<()> {
    if let Some(journal) = journal {
        journal.recall_flaky();
    }
    let options = settings.at(&project.options.folder).for_engine();
    let mut run = |targets: &mut Vec<Target<'a>>, work: &dyn Fn(&Job<'_>) -> Step<()>| {
        if targets.is_empty() {
            return Ok(());
        }
        let job = Job::new(context, &project.folder, project.runner.as_ref(), targets)
            .with_options(&options)
            .with_listener(listener)
            .with_journal(journal);
        let outcome = work(&job);
        let mut found = job.into_verdicts().into_iter();
        targets.retain(|target| {
            let verdict = found.next().flatten();
            if let Some(reused) = verdict.as_ref().filter(|it| it.evidence.reused) {
                listener(target, reused);
            }
            verdict.map(|it| verdicts.insert(target.mutant.id.as_str(), it)).is_none()
        });
        if outcome.is_ok() && targets.is_empty() {
            journal.inspect(|journal| journal.close(context, project.runner.as_ref()));
        }
        outcome
    };
    let (mut handmade, mut generated): (Vec<Target<'a>>, Vec<_>) =
        project.targets.iter().partition(|target| target.mutant.is_handmade());
    run(&mut generated, &|job| job.recall())?;
    run(&mut handmade, &|job| job.recall())?;
    let mut ill_typed = HashMap::new();
    if !generated.is_empty() {
        let copies = || {
            context.phase("Checking types");
            context.clock.enter(Stage::TypeCheck);
            // The compiler may read any file, and a change to any may mend a mutant's types.
            journal.inspect(|journal| journal.note_reads("", Vec::new(), None));
            context.copies(generated.len())
        };
        for (switch, fault) in context.confined(|| project.runner.ill_typed(&copies, &generated))? {
            let target = generated[switch as usize];
            let (status, why) = match fault {
                TypeFault::Refused(message) => (Status::CompileError, message),
                TypeFault::BrokeOff(why) => (Status::RuntimeError, why),
            };
            let verdict = Verdict::new(status, Some(context.secrets.redact(why)));
            journal.inspect(|journal| journal.record(&target, &verdict));
            ill_typed.insert(target.mutant.id.as_str(), verdict);
            context.judged(status);
        }
        generated.retain(|target| !ill_typed.contains_key(target.mutant.id.as_str()));
    }
    let outcome = run(&mut generated, &|job| job.run(settings.engine))
        .and_then(|()| run(&mut handmade, &|job| job.run(Engine::Reference)));
    verdicts.extend(ill_typed);
    outcome
}
