//! Plans experiments, and gives them to the engine and the runners.

mod changed_tests;
mod decided;
mod imports;
mod inputs;
mod payloads;
mod plan;
mod rematch;
mod run;
mod settings;
mod standby;
mod tested;
mod tree_check;
mod whole;

pub use decided::Decided;
pub use incisor_engine::{Progress, Save};
pub use incisor_runners::{Guards, Loader, Payloads, RunnerKind};
pub use inputs::{InputReader, Purpose, file_digest};
pub use payloads::run_payloads;
pub use plan::{ConfiguredScope, Declaration, Plan, plan, plan_files, source_paths};
pub use rematch::IN_THE_PAYLOAD_CASES;
pub use run::{run, run_telling};
pub use settings::{ProjectSettings, Settings};
pub use standby::stand_by;
pub use tested::tested_by;
pub use whole::bring_up_to_date;
