//! Puts payload cases to a project's real guards, through a harness in the project's own toolchain.

mod dialogue;
mod harness;
mod loaders;

use std::collections::BTreeMap;
use std::time::Duration;

use incisor_model::{Case, Result};

pub use harness::Harness;
pub use loaders::Loader;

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

impl Payloads {
    pub fn cases(&self) -> Result<&[Case]> {
        self.cases.as_deref().map_err(Clone::clone)
    }

    pub fn is_harness(&self, path: &str) -> bool {
        matches!(&self.guards, Guards::JavaScript { file, .. } | Guards::Python { file } if file == path)
    }
}
