//! What a stored result was made from, by content, so that it can be compared on any machine.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Each map holds digests by path from the project's root. An empty file has an empty digest.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Inputs {
    /// Code, tests, data and settings.
    pub files: BTreeMap<String, String>,
    /// Files that count only because this run read them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub read: BTreeMap<String, String>,
    /// Files that another checkout may lack, such as a lockfile that an install left. Only an edit counts.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub untracked: BTreeMap<String, String>,
    /// With a policy from another revision: the digest that the tree's own settings had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_settings: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeKind {
    Edited,
    Deleted,
    Added,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change<'a> {
    pub kind: ChangeKind,
    pub path: &'a str,
}

impl fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            ChangeKind::Edited => "has changed",
            ChangeKind::Deleted => "was deleted",
            ChangeKind::Added => "is new",
        };
        write!(f, "{} {what}", self.path)
    }
}

/// Names the first few. `None` if there are none.
pub fn describe_changes(changes: &[Change<'_>]) -> Option<String> {
    const NAMED: usize = 3;
    let named = changes.iter().take(NAMED).map(Change::to_string);
    let more = (changes.len() > NAMED).then(|| format!("and {} more", changes.len() - NAMED));
    named.chain(more).reduce(|all, next| format!("{all}, {next}"))
}

impl Inputs {
    /// In place of the digest of a file that changed during the run, and equal to none.
    pub const CHANGING: &str = "changed during the run";

    /// The files that this run read, and that a later one should look at too.
    pub fn read_in_one_state(&self) -> impl Iterator<Item = &String> {
        self.read.iter().filter(|(_, digest)| *digest != Self::CHANGING).map(|(path, _)| path)
    }

    pub fn digest(&self, path: &str) -> Option<&str> {
        let found = self.files.get(path).or(self.read.get(path)).or(self.untracked.get(path));
        found.map(String::as_str)
    }

    /// Edits come first. `now` has to have looked for the files that this run read.
    pub fn changes<'a>(&'a self, now: &'a Self) -> Vec<Change<'a>> {
        let mut changes = Vec::new();
        let mut note = |kind, path| changes.push(Change { kind, path });
        for (path, then) in self.files.iter().chain(&self.read) {
            match now.digest(path) {
                None => note(ChangeKind::Deleted, path.as_str()),
                Some(digest) if digest != then => note(ChangeKind::Edited, path),
                Some(_) => {}
            }
        }
        // A shell empties the file to which it sends a command's output.
        for (path, then) in self.untracked.iter().filter(|(_, then)| !then.is_empty()) {
            if now.digest(path).is_some_and(|digest| !digest.is_empty() && digest != then) {
                note(ChangeKind::Edited, path);
            }
        }
        for path in now.files.keys().filter(|path| self.digest(path).is_none()) {
            note(ChangeKind::Added, path);
        }
        changes.sort();
        changes
    }

    /// Takes in those of another shard. The error names a file that the two saw differently.
    pub fn join(&mut self, other: &Self) -> Result<(), String> {
        let is_unread =
            |it: &Change<'_>| it.kind == ChangeKind::Deleted && self.read.contains_key(it.path);
        if let Some(change) = self.changes(other).iter().find(|it| !is_unread(it)) {
            return Err(change.path.to_owned());
        }
        self.untracked.extend(other.untracked.clone());
        self.read.extend(other.read.clone());
        self.untracked.retain(|path, _| !self.read.contains_key(path));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn inputs(value: Value) -> Inputs {
        serde_json::from_value(value).unwrap()
    }

    #[test]
    fn an_edit_a_deletion_and_a_new_file_are_each_named() {
        let then = inputs(json!({"files": {"a": "1", "b": "1", "c": "1"}, "read": {"d": "1"}}));
        let now = inputs(json!({"files": {"a": "1", "c": "2", "e": "1"}}));
        assert_eq!(
            describe_changes(&then.changes(&now)).unwrap(),
            "c has changed, b was deleted, d was deleted, and 1 more"
        );
        assert_eq!(describe_changes(&then.changes(&then)), None);
    }

    #[test]
    fn an_untracked_file_may_come_go_or_be_committed_but_not_change() {
        let then =
            inputs(json!({"untracked": {"gone": "1", "kept": "1", "edited": "1", "log": ""}}));
        let now = inputs(
            json!({"files": {"kept": "1"}, "untracked": {"new": "1", "edited": "2", "log": "1"}}),
        );
        assert_eq!(describe_changes(&then.changes(&now)).unwrap(), "edited has changed");
    }

    #[test]
    fn shards_may_read_different_files_but_not_different_contents() {
        let shard =
            |data: &str, read: Value| inputs(json!({"files": {"data": data}, "read": read}));
        let mut all = shard("1", json!({"a": "1"}));
        assert_eq!(all.join(&shard("1", json!({"b": "1"}))), Ok(()));
        assert_eq!(all.join(&shard("1", json!({"b": "2"}))), Err("b".into()));
        assert_eq!(all.join(&shard("2", json!({}))), Err("data".into()));
    }
}
