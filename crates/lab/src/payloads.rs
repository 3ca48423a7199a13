//! One run of the payload cases, in a copy.

use std::path::Path;

use incisor_engine::{Clock, Progress, RunContext};
use incisor_host::Tree;
use incisor_model::{Error, PayloadRun, Result};
use incisor_protocol::{Step, Stop};
use incisor_runners::{Harness, Payloads};

use crate::{Settings, tree_check};

/// Runs every case. A changed tree still gives a result, which says so.
pub fn run_payloads(
    root: &Path,
    settings: &Settings,
    payloads: &Payloads,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<PayloadRun> {
    let for_runners = settings.for_runners([].into());
    let harness = Harness::new(root, &for_runners, payloads)?;
    let tree = Tree::containing(root, &settings.copy_exclude)?;
    let before = tree.snapshot()?;
    let clock = Clock::start();
    // One process answers all cases.
    let options = incisor_engine::Options { jobs: 1, ..settings.for_engine() };
    let context = RunContext::new(root, &options, &tree, &clock, &[], progress)?;
    let run = context.confined(|| ask_all(&context, &harness));
    let confinement = Some(context.confinement());
    let tree = tree_check::close(context, &tree, &before)?;
    match run {
        Ok(run) => Ok(PayloadRun { confinement, tree, ..run }),
        Err(_) if tree.voids_the_run() => {
            Ok(PayloadRun { confinement, tree, ..PayloadRun::default() })
        }
        Err(Stop::Failed(error)) => Err(error),
        Err(Stop::Interrupted) => Err(Error::unmeasured("interrupted", "Run it again.")),
        Err(Stop::Void(why) | Stop::Broken(why) | Stop::NoTests(why)) => Err(Error::unmeasured(
            why,
            "No case was judged. Correct that, or see `loader` and `start-timeout` under [payloads].",
        )),
    }
}

fn ask_all(context: &RunContext<'_>, harness: &Harness<'_>) -> Step<PayloadRun> {
    let run = harness.ask_all(&context.copies(1)?[0]);
    if let Some(notice) = harness.notice() {
        context.notice(notice);
    }
    let mut run = run?;
    for why in run.answers.iter_mut().filter_map(|answered| answered.answer.as_mut().err()) {
        *why = context.secrets.redact(std::mem::take(why));
    }
    Ok(run)
}
