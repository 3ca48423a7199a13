//! Starts a Python payload harness as the tests would be started, but without pytest.

use incisor_host::{Launch, Workspace};
use incisor_model::Result;

use super::{Pytest, shim, shim_dir};

const SHIM: (&str, &str) = ("serve.py", include_str!("shims/serve.py"));

impl Pytest<'_> {
    /// `harness` is its path from the root.
    pub fn launch_harness(&self, copy: &Workspace, harness: &str) -> Result<Launch> {
        let (launch, shims) = (self.launch(copy, "")?, shim_dir(copy));
        shim::install(&shims, &[SHIM])?;
        let harness = copy.locate(&self.project.root.join(harness));
        Ok(Launch { args: vec![shims.join(SHIM.0).into(), harness.into()], ..launch })
    }
}
