//! Plans experiments, and gives them to the engine and the runners.

mod payloads;
mod plan;
mod rematch;
mod root;
mod run;
mod settings;
mod tree_check;

pub use incisor_engine::Progress;
pub use incisor_runners::{Guards, Loader, Payloads, RunnerKind};
pub use payloads::run_payloads;
pub use plan::{Declaration, Plan, Policy, check_glob, plan};
pub use rematch::IN_THE_PAYLOAD_CASES;
pub use root::{CONFIG_FILE, find_root};
pub use run::run;
pub use settings::Settings;
