//! Keeps workers ready for a test file to be saved, and then judges survivors on them.
//!
//! Nothing that it finds is stored: the copies are older than the save, so an ordinary run follows.

use incisor_engine::{Clock, Job, Progress, RunContext, Save, Standby, Verdict};
use incisor_host::Tree;
use incisor_model::{Engine, Result, Status};
use incisor_project::path::below;
use incisor_protocol::{Stop, Target};

use crate::decided::{self, Decided};
use crate::{Plan, Settings};

/// Serves the project that holds the test file `expected`. Calls `wait` at most once, when all is ready.
/// Returns whether it has seen a save through.
pub fn stand_by(
    plan: &Plan,
    settings: &Settings,
    expected: &str,
    wait: &(dyn Fn() -> Option<Save> + Sync),
    progress: &(dyn Fn(Progress) + Sync),
    listener: &(dyn Fn(Decided<'_>) + Sync),
) -> Result<bool> {
    let for_runners = settings.for_runners(plan.surroundings()?.0.into());
    let projects = incisor_runners::assign(&plan.root, &plan.files, &for_runners)?.projects;
    let holding = projects.iter().filter(|it| below(expected, &it.folder).is_some());
    let Some(project) = holding.max_by_key(|it| it.folder.len()) else { return Ok(false) };
    let options = settings.at(&project.options.folder).for_engine();
    let can = project.runner.capabilities();
    let mut targets = project.targets.clone();
    targets.retain(|it| !it.mutant.is_handmade());
    let can_serve = settings.engine == Engine::Fast && settings.confine && can.switches;
    if !can_serve || can.needs_build || options.has_build || targets.is_empty() {
        return Ok(false);
    }

    let is_here = |id: &String| targets.iter().any(|it| it.mutant.id == *id);
    let wait = || wait().filter(|save| save.mutants.iter().all(is_here));
    let (standby, clock) = (Standby::new(expected, &wait), Clock::start());
    let tree = Tree::containing(&plan.root, &settings.copy_exclude)?;
    let mut context = RunContext::new(&plan.root, &options, &tree, &clock, &targets, progress)?;
    context.standby = Some(&standby);
    let tell = |target: &Target<'_>, verdict: &Verdict| {
        let is_wanted = standby.save().is_some_and(|it| it.mutants.contains(&target.mutant.id));
        if is_wanted && verdict.status != Status::Pending {
            decided::tell(listener, &context.tests, target, verdict);
        }
    };
    let job = Job::new(&context, &project.folder, project.runner.as_ref(), &targets);
    match job.with_listener(&tell).run(Engine::Fast) {
        Ok(()) => Ok(standby.save().is_some()),
        Err(Stop::Failed(error)) => Err(error),
        Err(_) => Ok(false),
    }
}
