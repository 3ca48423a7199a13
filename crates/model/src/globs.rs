//! The globs of the config, of detectors and of the command line.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, tidy_path};

/// They match in any letter case. As in `.gitignore`, one without a `/` matches at any depth.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Globs(GlobSet, Vec<String>);

impl TryFrom<Vec<String>> for Globs {
    type Error = Error;

    fn try_from(patterns: Vec<String>) -> Result<Self> {
        Self::new(&patterns)
    }
}

impl From<Globs> for Vec<String> {
    fn from(globs: Globs) -> Self {
        globs.1
    }
}

impl Globs {
    pub fn new(patterns: &[impl AsRef<str>]) -> Result<Self> {
        let invalid = |why: String| Error::input(why, "Write a glob like `src/**/*.ts` or `*.py`.");
        let mut set = GlobSetBuilder::new();
        for pattern in patterns.iter().map(AsRef::as_ref) {
            if pattern.starts_with('!') {
                let message = format!("`{pattern}`: a glob cannot be negated");
                return Err(Error::input(message, "List it under `exclude`, without the `!`."));
            }
            let is_rooted = pattern.trim_end_matches(['/', '\\']).contains(['/', '\\']);
            let start = if is_rooted { "" } else { "**/" };
            let path = tidy_path(pattern);
            let path = Some(path.trim_start_matches('/')).filter(|it| !it.is_empty());
            // Folders such as `[id]` are common, so the text also counts as a plain path.
            let spellings =
                path.map_or(vec!["**".into()], |it| vec![it.into(), globset::escape(it)]);
            for spelling in spellings {
                let full = format!("{start}{spelling}");
                let glob =
                    GlobBuilder::new(&full).literal_separator(true).case_insensitive(true).build();
                set.add(glob.map_err(|error| {
                    invalid(format!("`{pattern}` is not a valid glob: {}", error.kind()))
                })?);
            }
        }
        let set = set.build().map_err(|error| invalid(error.to_string()))?;
        Ok(Self(set, patterns.iter().map(|it| it.as_ref().to_owned()).collect()))
    }

    /// The pattern again, if it is a glob.
    pub fn check(pattern: String) -> Result<String> {
        Self::new(&[&pattern]).map(|_| pattern)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the path itself matches.
    pub fn is_match(&self, path: &str) -> bool {
        self.0.is_match(path)
    }

    /// Whether the path, or a folder above it, matches.
    pub fn covers(&self, path: &str) -> bool {
        let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        !self.is_empty() && (self.is_match(path) || folders.any(|it| self.is_match(it)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slash_ties_a_glob_to_the_root_and_a_folder_covers_what_it_holds() {
        for (glob, covered, not_covered) in [
            ("*.gen.ts", "a.gen.ts src/x/A.GEN.ts", "a.ts"),
            ("build/", "build/a.js src/build/a.js", "builder/a.js"),
            ("./build", "build/a.js", "src/build/a.js"),
            ("/*.ts", "a.ts", "src/a.ts"),
            ("src\\*.{js,ts}", "src/a.ts", "src/x/a.ts lib/src/a.ts"),
            ("app/[id]", "app/[id]/page.ts app/i/page.ts", "app/x/page.ts"),
            (".", "a.ts src/a.ts", ""),
        ] {
            let globs = Globs::new(&[glob]).unwrap();
            assert!(covered.split_whitespace().all(|path| globs.covers(path)), "{glob}");
            assert!(!not_covered.split_whitespace().any(|path| globs.covers(path)), "{glob}");
        }
        assert!(Globs::new(&["!a"]).is_err() && Globs::new(&["a{"]).is_err());
    }
}
