//! The flag and the variable that the commands which run a project's code have in common.

use incisor_lab::Settings;

use crate::help;

const WRITABLE: &str = "INCISOR_WRITABLE";

#[derive(Clone, Default, clap::Args)]
#[group(id = "confinement")]
pub struct Args {
    /// Let tests and mutants reach all that you can, for a system that offers no confinement
    #[arg(long, help_heading = help::RUNNING)]
    no_confine: bool,
}

impl Args {
    /// Call it before any thread starts.
    pub fn enter(&self) {
        incisor_host::enter_namespaces(!self.no_confine);
    }

    /// The same, for a command that has read its settings already.
    pub fn set_up(&self, settings: &mut Settings) {
        self.apply(settings);
        self.enter();
    }

    pub fn apply(&self, settings: &mut Settings) {
        settings.confine = !self.no_confine;
        let named = std::env::var_os(WRITABLE).unwrap_or_default();
        let paths = std::env::split_paths(&named).filter_map(|path| std::path::absolute(path).ok());
        settings.writable.extend(paths);
    }
}
