//! Plans, runs and judges experiments.

mod bench;
mod clock;
mod engine;
mod journal;
mod payloads;
mod plan;
mod project;
mod repoint;
mod root;
mod roster;
mod run;
mod runner;
mod settings;
mod sharing;
mod stop;
mod tree_check;

pub use payloads::{Guards, IN_THE_PAYLOAD_CASES, Loader, Payloads, run_payloads};
pub use plan::{Declaration, Plan, Policy, SourceFile, check_glob, plan};
pub use root::{CONFIG_FILE, find_root};
pub use run::{Progress, run};
pub use settings::{RunnerKind, Settings};
