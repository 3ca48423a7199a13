//! Hands what one worker's shim has learnt from the baseline to the shims of the others.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use incisor_host::Workspace;
use incisor_model::Result;

use crate::shim;

/// `shims/checkpoints.py` and `shims/sequences.py` write and read them.
const FILES: [&str; 2] = ["baseline.json", "sequences.json"];

#[derive(Clone, Default)]
pub(super) struct Relay {
    texts: Arc<[OnceLock<String>; FILES.len()]>,
    dir: PathBuf,
}

impl Relay {
    pub fn to(&self, copy: &Workspace) -> Self {
        Self { texts: self.texts.clone(), dir: super::shim_dir(copy) }
    }

    /// Between trials, as the shim writes them during one.
    pub fn exchange(&self) -> Result<()> {
        for (file, known) in FILES.into_iter().zip(&*self.texts) {
            if let Some(text) = known.get() {
                shim::install(&self.dir, &[(file, text)])?;
            } else if let Ok(text) = std::fs::read_to_string(self.dir.join(file)) {
                known.get_or_init(|| text);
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
        let texts = Arc::default();
        for name in ["b", "a", "b"] {
            Relay { texts: Arc::clone(&texts), dir: dir.path().join(name) }.exchange().unwrap();
        }
        assert_eq!(crate::python::read(&dir.path().join("b").join(FILES[0])), "[]");
    }
}
