//! The globs of `include`, `exclude` and path arguments.

use globset::{GlobBuilder, GlobMatcher};
use incisor_model::{Error, Result};

/// Matches a file by its own path or by that of a folder above it.
pub struct Glob {
    matcher: GlobMatcher,
    /// Folders such as `[id]` are common, so the text also counts as a plain path.
    literal: String,
}

impl Glob {
    pub fn new(pattern: &str) -> Result<Self> {
        let slashed = pattern.replace('\\', "/");
        let parts: Vec<_> = slashed.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let literal = parts.join("/");
        if literal.starts_with('!') {
            let message = format!("`{pattern}`: a glob cannot be negated");
            return Err(Error::input(message, "List it under `exclude`, without the `!`."));
        }
        let glob = GlobBuilder::new(&literal).literal_separator(true).build().map_err(|error| {
            let message = format!("`{pattern}` is not a valid glob: {}", error.kind());
            Error::input(message, "Write it like `src/**/*.ts`.")
        })?;
        Ok(Self { matcher: glob.compile_matcher(), literal })
    }

    pub fn matches(&self, path: &str) -> bool {
        let mut upwards = std::iter::once(path).chain(folders_above(path));
        upwards.any(|part| part == self.literal || !part.is_empty() && self.matcher.is_match(part))
    }
}

/// Lets the config reject a glob where it knows the line.
pub fn check_glob(pattern: &str) -> Result<()> {
    Glob::new(pattern).map(drop)
}

/// Nearest first, ending with the root, which is the empty string.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""])
}

/// The rest of `path`, if it lies in `folder`.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// `folder/relative` with `.` and `..` resolved. `None` if that leaves the project.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
