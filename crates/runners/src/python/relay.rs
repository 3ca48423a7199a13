//! Hands what one worker's shim has learnt from the baseline to the shims of the others.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use incisor_host::Workspace;
use incisor_model::Result;

use crate::shim;

/// `shims/checkpoints.py` writes and reads it.
const FILE: &str = "baseline.json";

#[derive(Clone, Default)]
pub(super) struct Relay {
    text: Arc<OnceLock<String>>,
    dir: PathBuf,
}

impl Relay {
    pub fn to(&self, copy: &Workspace) -> Self {
        Self { text: self.text.clone(), dir: super::shim_dir(copy) }
    }

    /// Between trials, as the shim writes it during one.
    pub fn exchange(&self) -> Result<()> {
        match self.text.get() {
            Some(text) => shim::install(&self.dir, &[(FILE, text)])?,
            None => {
                if let Ok(text) = std::fs::read_to_string(self.dir.join(FILE)) {
                    self.text.get_or_init(|| text);
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::python::tests::project;

    #[test]
    fn what_one_shim_writes_reaches_the_others() {
        let dir = project("=== a/baseline.json\n[]");
        let text = Arc::default();
        for name in ["b", "a", "b"] {
            Relay { text: Arc::clone(&text), dir: dir.path().join(name) }.exchange().unwrap();
        }
        assert_eq!(crate::python::read(&dir.path().join("b").join(FILE)), "[]");
    }
}
