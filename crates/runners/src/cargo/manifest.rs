//! The few facts that are read straight from a `Cargo.toml`.

use std::io::ErrorKind;
use std::path::Path;

use globset::GlobBuilder;
use incisor_model::{Error, Result};
use toml::{Table, Value};

#[derive(Default)]
pub(crate) struct Manifest(pub(super) Table);

impl Manifest {
    pub fn read(dir: &Path) -> Result<Option<Self>> {
        let path = dir.join("Cargo.toml");
        let unusable = |why: &dyn std::fmt::Display| {
            Error::input(
                format!("{}: {why}", path.display()),
                "Mend the file, so that cargo can read it.",
            )
        };
        match std::fs::read_to_string(&path) {
            Ok(text) => match text.trim_start_matches('\u{feff}').parse() {
                Ok(table) => Ok(Some(Self(table))),
                Err(error) => Err(unusable(&error)),
            },
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(unusable(&error)),
        }
    }

    pub fn is_workspace(&self) -> bool {
        self.0.contains_key("workspace")
    }

    /// Cargo tests only the root package of such a workspace, though nobody has asked for that.
    pub fn hides_members(&self) -> bool {
        self.is_workspace()
            && self.0.contains_key("package")
            && self.list("default-members").is_none()
    }

    /// `member` is a package's folder, from the workspace's.
    pub fn tests_member(&self, member: &Path) -> bool {
        let matches = |pattern: &&str| {
            let glob = GlobBuilder::new(pattern).literal_separator(true).build();
            glob.is_ok_and(|glob| glob.compile_matcher().is_match(member))
        };
        let is_named =
            self.list("members").unwrap_or_default().iter().any(|it| member == Path::new(it));
        let is_excluded =
            self.list("exclude").unwrap_or_default().iter().any(|it| member.starts_with(it));
        (is_named || !is_excluded)
            && self.list("default-members").is_none_or(|it| it.iter().any(matches))
    }

    /// Whether a target is tested by the standard harness. `kind` is cargo's word for it.
    pub(super) fn has_harness(&self, kind: &str, name: &str) -> bool {
        let target = match kind {
            "bin" | "test" | "example" | "bench" => (self.0.get(kind).and_then(Value::as_array))
                .and_then(|all| {
                    all.iter().find(|it| it.get("name").and_then(Value::as_str) == Some(name))
                }),
            _ => self.0.get("lib"),
        };
        target.and_then(|it| it.get("harness")?.as_bool()).unwrap_or(true)
    }

    fn list(&self, key: &str) -> Option<Vec<&str>> {
        let paths = self.0.get("workspace")?.get(key)?.as_array()?.iter().filter_map(Value::as_str);
        Some(paths.map(|path| path.trim_start_matches("./").trim_end_matches('/')).collect())
    }
}
