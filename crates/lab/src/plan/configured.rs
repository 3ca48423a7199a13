//! The config's `include` and `exclude`, for files that some report names.

use incisor_model::{Globs, Result};

use crate::Settings;

pub struct ConfiguredScope {
    include: Globs,
    exclude: Globs,
}

impl ConfiguredScope {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self {
            include: Globs::new(&settings.include)?,
            exclude: Globs::new(&settings.exclude)?,
        })
    }

    pub fn excludes(&self, path: &str) -> bool {
        self.exclude.covers(path) || !(self.include.is_empty() || self.include.covers(path))
    }
}
