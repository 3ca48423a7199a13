//! Starts a Python payload harness as the tests would be started, but with no test runner.

use incisor_host::{Launch, Workspace};
use incisor_model::Result;

use super::{Python, pytest, shim, shim_dir};
use crate::process::ProjectFolder;

const SHIM: (&str, &str) = ("serve.py", include_str!("serve.py"));

impl<'a> Python<'a> {
    pub fn for_harness(project: ProjectFolder<'a>) -> Result<Self> {
        Self::new(project, &pytest::TOOL, Vec::new())
    }

    /// `harness` is its path from the root.
    pub fn launch_harness(&self, copy: &Workspace, harness: &str) -> Result<Launch> {
        let (launch, shims) = (self.launch(copy, "")?, shim_dir(copy));
        shim::install(&shims, &[SHIM])?;
        let harness = copy.locate(&self.project.root.join(harness));
        Ok(Launch { args: vec![shims.join(SHIM.0).into(), harness.into()], ..launch })
    }
}
