//! Plans experiments, and gives them to the engine and the runners.

mod changed_tests;
mod imports;
mod inputs;
mod payloads;
mod plan;
mod rematch;
mod run;
mod settings;
mod tree_check;
mod whole;

pub use incisor_engine::Progress;
pub use incisor_runners::{Guards, Loader, Payloads, RunnerKind};
pub use inputs::{InputReader, Purpose, file_digest};
pub use payloads::run_payloads;
pub use plan::{ConfiguredScope, Declaration, Plan, plan};
pub use rematch::IN_THE_PAYLOAD_CASES;
pub use run::run;
pub use settings::{ProjectSettings, Settings};
pub use whole::bring_up_to_date;
