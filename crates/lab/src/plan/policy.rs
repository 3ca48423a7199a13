//! The config's `include` and `exclude`, for files that some report names.

use incisor_model::Result;

use super::globs::Glob;
use crate::Settings;

pub struct Policy {
    include: Vec<Glob>,
    exclude: Vec<Glob>,
}

impl Policy {
    pub fn new(settings: &Settings) -> Result<Self> {
        let globs = |patterns: &[String]| {
            patterns.iter().map(|pattern| Glob::new(pattern)).collect::<Result<_>>()
        };
        Ok(Self { include: globs(&settings.include)?, exclude: globs(&settings.exclude)? })
    }

    pub fn excludes(&self, path: &str) -> bool {
        let any = |globs: &[Glob]| globs.iter().any(|glob| glob.matches(path));
        any(&self.exclude) || !(self.include.is_empty() || any(&self.include))
    }
}
