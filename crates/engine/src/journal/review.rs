//! Decides which stored verdicts outlive the changes to the tree. In doubt, a verdict goes.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::time::SystemTime;

use incisor_model::Status;
use incisor_protocol::ANY_FILE;

use super::PLAIN_RUNS;
use super::format::{Contents, Entry, Group, Header, Standing};

struct Changes {
    /// Edited, added or removed.
    files: BTreeSet<String>,
    /// Added or removed.
    listed: Vec<String>,
}

/// What the changes mean for one project.
enum Effect {
    None,
    /// Just these suites may go differently, and there may be new ones.
    OnSuites(BTreeSet<String>),
    OnAll,
}

pub(super) fn what_holds(stored: Option<Contents>, now: Header) -> Contents {
    let Some(mut contents) = stored.filter(|it| it.header.key == now.key) else {
        return Contents { header: now, ..Contents::default() };
    };
    let changes = Changes::between(&contents.header, &now);
    let effects: HashMap<String, Effect> =
        contents.groups.iter().map(|(name, group)| (name.clone(), changes.effect(group))).collect();
    contents.entries.retain(|_, entry| {
        let path = Path::new(&now.project).join(&entry.file);
        let flaky = &contents.groups[&entry.group].flaky;
        !changes.files.contains(&*path.to_string_lossy())
            && !entry.killed_by.is_some_and(|test| flaky.contains(&test))
            && outlives(entry, &effects[&entry.group])
    });
    let in_use: BTreeSet<&String> = contents.entries.values().map(|entry| &entry.group).collect();
    contents.groups.retain(|name, _| in_use.contains(name));
    forget_unused_tests(&mut contents);
    Contents { header: now, ..contents }
}

fn outlives(entry: &mut Entry, effect: &Effect) -> bool {
    match effect {
        Effect::None => true,
        Effect::OnAll => false,
        Effect::OnSuites(changed) => {
            entry.standing = Standing::Provisional;
            // A trial that hung could not say what it had loaded.
            entry.status != Status::Timeout
                && !entry.suites.is_empty()
                && !entry.suites.iter().any(|suite| changed.contains(suite))
        }
    }
}

impl Changes {
    fn between(then: &Header, now: &Header) -> Self {
        let mut changes = Self { files: BTreeSet::new(), listed: Vec::new() };
        for (one, other) in [(&then.files, &now.files), (&now.files, &then.files)] {
            for (path, _) in one.iter().filter(|&(path, digest)| other.get(path) != Some(digest)) {
                changes.files.insert(path.clone());
                changes.listed.extend((!other.contains_key(path)).then(|| path.clone()));
            }
        }
        changes
    }

    fn effect(&self, group: &Group) -> Effect {
        let is_shared = |path: &String| {
            group.shared.contains(path)
                || group.shared.contains(ANY_FILE)
                || group.always.iter().any(|ending| path.ends_with(ending))
        };
        // Any new file could be found by an import, a glob or a search for config.
        let has_suites = group.modules.keys().any(|suite| suite != PLAIN_RUNS);
        let is_a_suite = |path: &String| has_suites && is_named_like_a_suite(path);
        // A flaky test may have been mended, and can then kill again.
        let may_mend = !group.flaky.is_empty() && !self.files.is_empty();
        let now = SystemTime::now();
        let differs = |(path, then): (&String, &Option<_>)| {
            then.is_none() || *then != incisor_host::stamp(path, now)
        };
        if may_mend
            || self.files.iter().any(is_shared)
            || !self.listed.iter().all(is_a_suite)
            || group.outside.iter().any(differs)
        {
            return Effect::OnAll;
        }
        let changed = group.modules.iter().filter(|(_, files)| !files.is_disjoint(&self.files));
        let changed: BTreeSet<String> = changed.map(|(suite, _)| suite.clone()).collect();
        if changed.is_empty() && self.listed.is_empty() {
            Effect::None
        } else {
            Effect::OnSuites(changed)
        }
    }
}

fn is_named_like_a_suite(path: &str) -> bool {
    matches!(path.rsplit('.').nth(1), Some("test" | "spec"))
}

/// Each run enters the tests that it meets anew, so the list would grow without end.
fn forget_unused_tests(contents: &mut Contents) {
    let old = std::mem::take(&mut contents.tests);
    let mut numbers = HashMap::new();
    let mut renumber = |test: u32| {
        *numbers.entry(&old[test as usize]).or_insert_with(|| {
            contents.tests.push(old[test as usize].clone());
            contents.tests.len() as u32 - 1
        })
    };
    for entry in contents.entries.values_mut() {
        for test in entry.killed_by.iter_mut().chain(&mut entry.covered_by) {
            *test = renumber(*test);
        }
    }
    for group in contents.groups.values_mut() {
        group.flaky = group.flaky.iter().map(|&test| renumber(test)).collect();
    }
}
