//! The files and lines that differ from a merge base, uncommitted and untracked work included.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};
use std::path::Path;

use incisor_model::Result;

use crate::git::run;
use crate::history::MergeBase;
use crate::list_files;

const WHOLE_FILE: RangeInclusive<u32> = 1..=u32::MAX;

/// Paths start at the folder that was asked about, and lines are those of today's files.
#[derive(Debug, Clone, Default)]
pub struct Changes {
    /// The merge base.
    pub base: String,
    /// A file that was only moved is here, with no lines.
    pub files: BTreeMap<String, ChangedLines>,
    pub deleted: BTreeSet<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ChangedLines {
    /// Added or rewritten.
    pub written: Vec<RangeInclusive<u32>>,
    /// The lines after which something was taken out; 0 for the top of the file.
    pub cuts: Vec<u32>,
    /// What was taken out or written over.
    pub removals: Vec<Removal>,
    /// The base has no file of this name.
    pub is_new: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Removal {
    /// Today's lines in its place. With none, it starts at the line that follows.
    pub place: Range<u32>,
    pub lines: Vec<String>,
}

impl ChangedLines {
    /// Whether one of these lines was written, or is next to a cut.
    pub fn touch(&self, first: u32, last: u32) -> bool {
        self.written.iter().any(|lines| *lines.start() <= last && first <= *lines.end())
            || self.cuts.iter().any(|&after| first <= after + 1 && after <= last)
    }

    fn whole() -> Self {
        Self { written: vec![WHOLE_FILE], ..Self::default() }
    }

    /// Takes in a header such as `@@ -3,2 +4,5 @@`.
    fn add_hunk(&mut self, header: &str) -> Option<()> {
        let today = header.split(' ').nth(2)?.strip_prefix('+')?;
        let (first, count) = today.split_once(',').unwrap_or((today, "1"));
        let (first, count): (u32, u32) = (first.parse().ok()?, count.parse().ok()?);
        let place = if count == 0 {
            self.cuts.push(first);
            first + 1..first + 1
        } else {
            self.written.push(first..=first + count - 1);
            first..first + count
        };
        self.removals.push(Removal { place, lines: Vec::new() });
        Some(())
    }
}

impl Changes {
    /// From the commit at which `HEAD` and `revision` parted to the working tree.
    pub fn since(dir: &Path, revision: &str) -> Result<Self> {
        let base = MergeBase::find(dir, revision)?.id;
        // Unlike `git diff`, this never refreshes the index.
        let options = "diff-index --patch --unified=0 --inter-hunk-context=0 --text --relative \
            --find-renames --ignore-cr-at-eol --no-ext-diff --no-textconv --no-color --no-prefix";
        let patch = run(dir, options.split_whitespace().chain([&*base, "--"]))?;
        let mut changes = Self { base, ..Self::default() };
        changes.read_patch(&String::from_utf8_lossy(&patch));

        // What the base does not list is new: untracked, or in a nested repository.
        let listed = run(dir, ["ls-tree", "-r", "-z", "--name-only", &changes.base])?;
        let listed = String::from_utf8_lossy(&listed);
        let old: BTreeSet<&str> = listed.split('\0').collect();
        let today = list_files(dir)?;
        for path in &today {
            let submodule = path.match_indices('/').find(|&(at, _)| old.contains(&path[..at]));
            let is_new = match submodule {
                Some((at, _)) => changes.files.contains_key(&path[..at]),
                None => !old.contains(&**path),
            };
            // A file that was only taken out of the index shows as deleted.
            if changes.deleted.remove(path) || is_new {
                let lines = changes.files.entry(path.clone()).or_insert_with(ChangedLines::whole);
                lines.is_new = is_new && submodule.is_none();
            }
        }
        changes.files.retain(|path, _| today.binary_search(path).is_ok());
        Ok(changes)
    }

    fn read_patch(&mut self, patch: &str) {
        let (mut old, mut new, mut in_header) = (String::new(), None, false);
        for line in patch.split('\n') {
            if line.starts_with("diff --git ") {
                (new, in_header) = (None, true);
            } else if line.starts_with("@@ ") {
                in_header = false;
                if let Some(lines) = new.as_ref().and_then(|path| self.files.get_mut(path))
                    && lines.add_hunk(line).is_none()
                {
                    *lines = ChangedLines::whole();
                }
            } else if !in_header {
                let lines = new.as_ref().and_then(|path| self.files.get_mut(path));
                if let Some(removal) = lines.and_then(|it| it.removals.last_mut()) {
                    removal.lines.extend(line.strip_prefix('-').map(str::to_owned));
                }
            } else if let Some(name) = line.strip_prefix("--- ") {
                old = unquoted(name);
            } else if line == "+++ /dev/null" {
                self.deleted.insert(old.clone());
            } else if let Some(name) = line.strip_prefix("+++ ").or(line.strip_prefix("rename to "))
            {
                self.files.entry(new.insert(unquoted(name)).clone()).or_default();
            }
        }
    }
}

/// git ends a name that has a space with a tab, and writes an odd one as a string of C.
fn unquoted(name: &str) -> String {
    let name = name.trim_end_matches('\t');
    let Some(inner) = name.strip_prefix('"').and_then(|it| it.strip_suffix('"')) else {
        return name.to_owned();
    };
    let (mut plain, mut rest) = (String::new(), inner.chars());
    while let Some(character) = rest.next() {
        plain.extend(match (character == '\\').then(|| rest.next()).flatten() {
            None => Some(character),
            Some(digit @ '0'..='3') => {
                let digits: String = [digit].into_iter().chain(rest.by_ref().take(2)).collect();
                u8::from_str_radix(&digits, 8).ok().map(char::from)
            }
            Some(letter) => {
                "abtnvfr".find(letter).map(|at| char::from(7 + at as u8)).or(Some(letter))
            }
        });
    }
    plain
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn committed_uncommitted_and_untracked_work_counts_and_a_move_writes_no_lines() {
        let top = tempfile::tempdir().unwrap();
        let dir = top.path().join("app");
        fs::create_dir(&dir).unwrap();
        let git = |words: &str| {
            let identity = "-c user.name=test -c user.email=test@example.com";
            run(top.path(), identity.split(' ').chain(words.split(' '))).unwrap();
        };
        let write = |path: &str, text: &str| fs::write(dir.join(path), text).unwrap();
        let odd = "o\"d d\té.js";
        for path in ["edited", "same", "gone", odd] {
            write(path, &format!("{path}\n2\n3\n4\n5\n"));
        }
        write("old", "moved as it is\n");
        ["init", "add --all", "commit -m base", "tag base"].into_iter().for_each(git);
        write("edited", "edited\n++ new\n2\n3\n4\n5\n");
        ["mv app/old app/moved", "commit -am work"].into_iter().for_each(git);
        write("edited", "edited\n++ new\n2\n3\n5\n");
        write("same", "same\r\n2\n3\n4\n5\n");
        write(odd, "1\n2\n3\n4\n5\n");
        write("untracked", "x");
        fs::remove_file(dir.join("gone")).unwrap();

        let changes = Changes::since(&dir, "base").unwrap();
        let touched = |path: &str| -> Vec<u32> {
            (1..=5).filter(|&line| changes.files[path].touch(line, line)).collect()
        };
        assert!(changes.files.keys().eq(["edited", "moved", odd, "untracked"]), "{changes:?}");
        assert_eq!(touched("edited"), [2, 4, 5]);
        let cut = Removal { place: 5..5, lines: vec!["4".into()] };
        assert_eq!(changes.files["edited"].removals.last(), Some(&cut));
        assert_eq!(touched(odd), [1]);
        assert_eq!(touched("moved").len(), 0);
        assert_eq!(touched("untracked").len(), 5);
        assert!(changes.deleted.iter().eq(["gone"]));
        assert!(Changes::since(&dir, "absent").unwrap_err().remedy.contains("--unshallow"));

        git("config core.repositoryformatversion 99");
        let refused = Changes::since(&dir, "base").unwrap_err();
        assert!(refused.message.contains("git failed") && refused.message.contains("99"));
    }
}
