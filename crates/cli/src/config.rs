//! Reads `incisor.toml`. Each table has a file of its own.

mod mutant;
mod mutate;
mod table;

use std::path::Path;
use std::{fs, io};

use incisor_lab::{CONFIG_FILE, Settings};
use incisor_model::{Error, Result};

pub use mutate::{job_count, percentage};
use table::Table;

pub struct Config {
    pub mutate: Settings,
}

impl Config {
    /// Without a file, everything has its default.
    pub fn load(root: &Path) -> Result<Self> {
        let path = root.join(CONFIG_FILE);
        let text = match fs::read_to_string(&path) {
            Ok(text) => text,
            Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
                String::new()
            }
            Err(error) => {
                let message = format!("{}: {error}", path.display());
                return Err(Error::input(message, "Make it a readable text file in UTF-8."));
            }
        };
        let mut top = Table::parse(&path, text.trim_start_matches('\u{feff}'))?;
        let mut mutate = mutate::read(top.table("mutate")?)?;
        mutate.declared = mutant::read(top.tables("mutant")?)?;
        let config = Self { mutate };
        top.finish()?;
        Ok(config)
    }
}
