//! Looks files up by path, by alias and by wildcard.

use crate::Files;
use crate::path::join;

/// The project's files and folders, for look-up.
pub struct Listing<'s>(Vec<&'s str>);

impl<'s> Listing<'s> {
    pub fn new(files: &'s Files, keeps: impl Fn(&str) -> bool) -> Self {
        Self(files.all().filter(|path| keeps(path)).collect())
    }

    pub fn all(&self) -> &[&'s str] {
        &self.0
    }

    pub fn file(&self, path: &str) -> Option<&'s str> {
        self.0.binary_search(&path).ok().map(|at| self.0[at])
    }

    pub fn folder(&self, path: &str) -> Option<&'s str> {
        let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
        let first = self.0.get(self.0.partition_point(|file| *file < prefix.as_str()))?;
        first.starts_with(&prefix).then(|| &first[..path.len()])
    }
}

/// What the `*` of `pattern` stands for in `text`, if it matches. Empty without a `*`.
pub fn wildcard<'t>(pattern: &str, text: &'t str) -> Option<&'t str> {
    match pattern.split_once('*') {
        Some((before, after)) => text.strip_prefix(before)?.strip_suffix(after),
        None => (pattern == text).then_some(""),
    }
}

/// Where the longest alias that fits leads. `separator` divides the parts of a specifier.
pub fn aliased(aliases: &[(String, String)], specifier: &str, separator: char) -> Option<String> {
    let apply = |(prefix, folder): &(String, String)| {
        let prefix = prefix.trim_end_matches('*');
        let rest = specifier.strip_prefix(prefix)?;
        let is_whole =
            prefix.ends_with(separator) || rest.is_empty() || rest.starts_with(separator);
        let path = join(folder.trim_end_matches('*'), &rest.replace(separator, "/"));
        is_whole.then_some((prefix.len(), path))
    };
    aliases.iter().filter_map(apply).max_by_key(|(length, _)| *length).map(|(_, path)| path)
}
