//! Puts payload cases to a project's real guards, in a copy.

mod dialogue;
mod harness;
mod rematch;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use incisor_host::Tree;
use incisor_model::{Answered, Case, Error, PayloadRun, Result};

pub(crate) use harness::Harness;
pub use rematch::IN_THE_PAYLOAD_CASES;
pub(crate) use rematch::rematch;

use crate::bench::Bench;
use crate::stop::{Step, Stop};
use crate::{Progress, Settings, tree_check};

/// The `[payloads]` table of the config.
#[derive(Clone, Debug)]
pub struct Payloads {
    /// The cases file, from the root.
    pub file: String,
    /// A fault in the file concerns only the commands that use it.
    pub cases: Result<Vec<Case>>,
    pub guards: Guards,
    /// For one case.
    pub timeout: Duration,
    pub start_timeout: Duration,
    /// Why each of these cases was deleted or weakened, by id.
    pub removed: BTreeMap<String, String>,
}

/// What leads to the guards. Paths are from the root.
#[derive(Clone, Debug)]
pub enum Guards {
    JavaScript { file: String, loader: Option<Loader> },
    Python { file: String },
    Command(String),
}

/// What loads a JavaScript or TypeScript harness, in order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loader {
    Vitest,
    Vite,
    Tsx,
    Jiti,
    Bun,
    TypeScript,
    Node,
}

impl Loader {
    pub const ALL: [Self; 7] =
        [Self::Vitest, Self::Vite, Self::Tsx, Self::Jiti, Self::Bun, Self::TypeScript, Self::Node];

    /// As the config spells it, and npm.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vitest => "vitest",
            Self::Vite => "vite",
            Self::Tsx => "tsx",
            Self::Jiti => "jiti",
            Self::Bun => "bun",
            Self::TypeScript => "typescript",
            Self::Node => "node",
        }
    }
}

impl Payloads {
    pub fn cases(&self) -> Result<&[Case]> {
        self.cases.as_deref().map_err(Clone::clone)
    }

    pub fn is_harness(&self, path: &str) -> bool {
        matches!(&self.guards, Guards::JavaScript { file, .. } | Guards::Python { file } if file == path)
    }
}

/// Runs every case. A changed tree still gives a result, which says so.
pub fn run_payloads(
    root: &Path,
    settings: &Settings,
    payloads: &Payloads,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<PayloadRun> {
    let harness = Harness::new(root, settings, payloads)?;
    let tree = Tree::containing(root, &settings.copy_exclude)?;
    let before = tree.snapshot()?;
    let clock = crate::clock::Clock::start();
    // One process answers all cases.
    let settings = Settings { jobs: 1, ..settings.clone() };
    let bench = Bench::new(root, &settings, &tree, &clock, &[], progress)?;
    let run = bench.confined(|| ask_all(&bench, &harness));
    let confinement = Some(bench.confinement());
    let tree = tree_check::close(bench, &tree, &before)?;
    match run {
        Ok(run) => Ok(PayloadRun { confinement, tree, ..run }),
        Err(_) if tree.voids_the_run() => {
            Ok(PayloadRun { confinement, tree, ..PayloadRun::default() })
        }
        Err(Stop::Failed(error)) => Err(error),
        Err(Stop::Interrupted) => Err(Error::unmeasured("interrupted", "Run it again.")),
        Err(Stop::Void(why) | Stop::Spoiled(why) | Stop::NoTests(why)) => Err(Error::unmeasured(
            why,
            "No case was judged. Correct that, or see `loader` and `start-timeout` under [payloads].",
        )),
    }
}

fn ask_all(bench: &Bench<'_>, harness: &Harness<'_>) -> Step<PayloadRun> {
    let copy = bench.copies(1)?.swap_remove(0);
    let deadline = Instant::now() + bench.settings.baseline_timeout;
    if let Some(failed) = harness.site.build(&copy, deadline)? {
        return Err(Stop::Void(format!("`build` under [mutate] fails.\n\n{}", failed.output)));
    }
    let start = || harness.open(&copy, None)?.map_err(|it| Stop::Void(harness.explain(&it)));
    let mut dialogue = start()?;
    harness.notice().into_iter().for_each(|text| bench.notice(text));
    let targets = dialogue.targets.clone();
    harness.check_targets(&targets)?;
    let mut answers = Vec::new();
    for case in harness.cases {
        if !dialogue.is_running() {
            dialogue = start()?;
        }
        let reply = dialogue.ask(case, harness.payloads.timeout)?;
        answers.push(Answered {
            case: case.clone(),
            answer: reply.map_err(|it| bench.secrets.redact(it.why)),
        });
    }
    Ok(PayloadRun { targets, answers, ..PayloadRun::default() })
}
