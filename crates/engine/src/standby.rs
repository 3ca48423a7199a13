//! A run that is made ready before a test file is saved: its copies are instrumented, and its
//! runners have loaded the test framework. The saved file is then written into the copies.
//!
//! It is for mutants that the other test files have missed, so it runs just the saved ones where it can.
//! A kill is confirmed as in any run. That a mutant still survives is for a later run to confirm.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use incisor_host::{Workspace, each, lock};
use incisor_model::{Result, Switch};
use incisor_protocol::{Outline, Step, Stop};

use crate::worker::Worker;

pub struct Save {
    /// Test files that were there before, by path from the root, with their new content.
    pub files: Vec<(String, Vec<u8>)>,
    /// The ids of those to judge, in that order.
    pub mutants: Vec<String>,
}

pub struct Standby<'a> {
    /// The test file that is likeliest to be saved, from the root.
    expected: &'a str,
    wait: &'a (dyn Fn() -> Option<Save> + Sync),
    save: OnceLock<Option<Save>>,
}

impl<'a> Standby<'a> {
    /// `wait` blocks until there is a save, and gives `None` to call the run off.
    pub fn new(expected: &'a str, wait: &'a (dyn Fn() -> Option<Save> + Sync)) -> Self {
        Self { expected, wait, save: OnceLock::new() }
    }

    /// `None` until there has been one that the run could take.
    pub fn save(&self) -> Option<&Save> {
        self.save.get()?.as_ref()
    }

    pub(crate) fn bring_in(&self, root: &Path, copy: &mut Workspace) -> Result<()> {
        for (path, bytes) in self.save().iter().flat_map(|it| &it.files) {
            copy.write(&root.join(path), bytes)?;
        }
        copy.settle()
    }
}

/// Does nothing in an ordinary run. Otherwise narrows the suites and the `open` mutants to the save's.
pub(crate) fn wait_for_a_save(
    workers: &mut [Worker<'_>],
    outline: &mut Outline,
    open: &mut Vec<Switch>,
) -> Step<()> {
    let job = workers[0].job;
    let (context, Some(standby)) = (job.context, job.context.standby) else { return Ok(()) };
    // A build may hold the old text, and an idle runner must keep no port or service from the owner.
    let prepared = job.runner.prepared_from().filter(|_| context.are_workers_apart());
    let prepared = prepared.ok_or(Stop::Interrupted)?;
    let expected = outline.suites.iter().find(|it| job.path_of(it) == standby.expected);
    let expected = expected.or(outline.suites.first()).ok_or(Stop::Interrupted)?;
    let opened = each::<_, _, Stop>(workers, |worker| {
        worker.warm_up(expected);
        Ok(worker.copy_mut().take_opened())
    })?;

    let save = standby.save.get_or_init(standby.wait).as_ref().ok_or(Stop::Interrupted)?;
    let files = Vec::from_iter(save.files.iter().map(|(path, _)| context.root.join(path)));
    let is_suite = |path: &String| outline.suites.iter().any(|it| job.path_of(it) == *path);
    for (worker, opened) in workers.iter_mut().zip(opened) {
        for (path, _) in &save.files {
            let name: String = context.tree.project_folder().join(path).to_string_lossy().into();
            if prepared.contains(&name) {
                return Err(Stop::Interrupted);
            }
            // While it warms up, a runner reads a suite only to see which environment it asks for.
            let was_loaded = opened.as_ref().is_none_or(|it| it.contains(&name) && !is_suite(path));
            if was_loaded || lock(&context.opened).contains(&name) {
                worker.rest();
            }
        }
        standby.bring_in(context.root, worker.copy_mut())?;
        job.runner.narrow(worker.copy(), &files)?;
    }
    if save.files.iter().all(|(path, _)| is_suite(path)) {
        outline.suites.retain(|it| save.files.iter().any(|(path, _)| job.path_of(it) == *path));
    }
    // The run that follows this one counts the tests.
    outline.is_accounted_for = true;
    let by_id: HashMap<_, _> =
        open.iter().map(|&switch| (&job.targets[switch as usize].mutant.id, switch)).collect();
    *open = save.mutants.iter().filter_map(|id| by_id.get(id).copied()).collect();
    Ok(())
}
