//! Decides which stored verdicts outlive the changes to the tree. In doubt, a verdict goes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::SystemTime;

use incisor_model::Status;
use incisor_protocol::ANY_FILE;

use super::PLAIN_RUNS;
use super::format::{Contents, Entry, Group, Header, LastKiller, Standing};
use super::shape::{Edit, Shapes};

/// The last killer of a mutant is forgotten after so many runs in which it had no verdict.
const MOST_RUNS_AWAY: u8 = 50;

struct Changes<'a> {
    /// Edited, added or removed, each with the edit if that is confined to its parts.
    files: BTreeMap<&'a str, Option<Edit<'a>>>,
    /// Added or removed.
    listed: Vec<&'a str>,
}

/// The changed files that one project's tests have read.
struct Effect<'a> {
    on_all: Vec<&'a str>,
    by_suite: HashMap<&'a str, Vec<&'a str>>,
    /// No suite can go differently, and there is no new one.
    is_none: bool,
}

pub(super) fn what_holds(stored: Option<Contents>, now: Header, shapes: Shapes) -> Contents {
    let mut contents = stored.unwrap_or_default();
    remember_killers(&mut contents);
    let mut entries = std::mem::take(&mut contents.entries);
    if contents.header.key == now.key {
        keep_what_holds(&mut entries, &contents, &now, &shapes);
        contents.entries = entries;
    }
    let in_use: BTreeSet<&String> = contents.entries.values().map(|entry| &entry.group).collect();
    contents.groups.retain(|name, _| in_use.contains(name));
    let bases = contents.entries.values().flat_map(|entry| &entry.basis);
    let in_use: BTreeSet<&String> = bases.flat_map(|basis| &basis.probed).collect();
    contents.probed.retain(|name, _| in_use.contains(name));
    forget_unused_tests(&mut contents);
    Contents { header: now, shapes, ..contents }
}

fn keep_what_holds(
    entries: &mut HashMap<String, Entry>,
    then: &Contents,
    now: &Header,
    shapes: &Shapes,
) {
    let changes = Changes::between(then, now, shapes);
    let effects: HashMap<&String, _> =
        then.groups.iter().map(|(name, group)| (name, changes.effect(group))).collect();
    entries.retain(|_, entry| {
        let flaky = &then.groups[&entry.group].flaky;
        let is_flaky = entry.killed_by.is_some_and(|test| flaky.contains(&test));
        let Some(effect) = effects[&entry.group].as_ref().filter(|_| !is_flaky) else {
            return false;
        };
        let own = changes.files.get_key_value(&*now.in_tree(&entry.file)).map(|(&path, _)| path);
        let of_suites = entry.suites.iter().flat_map(|it| effect.by_suite.get(&**it)).flatten();
        let read = Vec::from_iter(effect.on_all.iter().chain(of_suites).copied().chain(own));
        if read.is_empty() {
            return effect.is_none || outlives_other_suites(entry);
        }
        entry.standing = Standing::OnItsBasis;
        let (Some(basis), Some(killer)) = (&entry.basis, entry.killed_by) else { return false };
        let (file, killer) = &then.tests[killer as usize];
        let probed = basis.probed.as_ref().and_then(|name| then.probed.get(name));
        read.into_iter().all(|path| {
            let killer = (&**killer, now.in_tree(file) == path);
            changes.files[path]
                .as_ref()
                .is_some_and(|it| basis.outlives((path, it), killer, probed))
        })
    });
}

fn outlives_other_suites(entry: &mut Entry) -> bool {
    entry.standing = entry.standing.max(Standing::Provisional);
    // A trial that hung could not say what it had loaded.
    entry.status != Status::Timeout && !entry.suites.is_empty()
}

impl<'a> Changes<'a> {
    fn between(then: &'a Contents, now: &'a Header, shapes: &'a Shapes) -> Self {
        let all = then.shapes.values().chain(shapes.values());
        let mentions: HashSet<&str> = all.flat_map(|it| &it.mentions).map(|it| &**it).collect();
        let edit = |path: &String| {
            let is_current = |of: &String| then.header.files.get(path) == Some(of);
            let shape = then.shapes.get(path).filter(|it| is_current(&it.of))?;
            // A test that other code calls is a helper too.
            shape.edit_to(shapes.get(path)?).filter(|edit| {
                !edit.removed.iter().flatten().chain(&edit.added).any(|it| mentions.contains(it))
            })
        };
        let mut changes = Self { files: BTreeMap::new(), listed: Vec::new() };
        for (one, other) in [(&then.header.files, &now.files), (&now.files, &then.header.files)] {
            for (path, _) in one.iter().filter(|&(path, digest)| other.get(path) != Some(digest)) {
                changes.files.entry(path).or_insert_with(|| edit(path));
                changes.listed.extend((!other.contains_key(path)).then_some(&**path));
            }
        }
        changes
    }

    /// `None` if no verdict of the project can stand.
    fn effect(&self, group: &'a Group) -> Option<Effect<'a>> {
        let is_shared = |path: &&str| {
            group.shared.contains(*path)
                || group.shared.contains(ANY_FILE)
                || group.always.iter().any(|ending| path.ends_with(ending))
        };
        let on_all = Vec::from_iter(self.files.keys().copied().filter(is_shared));
        // Any new file could be found by an import, a glob or a search for config.
        let has_suites = group.modules.keys().any(|suite| suite != PLAIN_RUNS);
        let is_a_suite = |path: &&str| has_suites && is_named_like_a_suite(path);
        // A flaky test may have been mended, and can then kill again.
        let may_mend = !group.flaky.is_empty() && !self.files.is_empty();
        let now = SystemTime::now();
        let differs = |(path, then): (&String, &Option<_>)| {
            then.is_none() || *then != incisor_host::stamp(path, now)
        };
        if may_mend
            || on_all.iter().any(|path| self.files[path].is_none())
            || !self.listed.iter().all(is_a_suite)
            || group.outside.iter().any(differs)
        {
            return None;
        }
        let changed = |(suite, files): (&'a String, &'a BTreeSet<String>)| {
            let changed = files.iter().map(|it| &**it).filter(|it| self.files.contains_key(it));
            (&**suite, changed.collect())
        };
        let by_suite: HashMap<_, Vec<_>> = group.modules.iter().map(changed).collect();
        let is_none = self.listed.is_empty() && by_suite.values().all(Vec::is_empty);
        Some(Effect { on_all, by_suite, is_none })
    }
}

fn is_named_like_a_suite(path: &str) -> bool {
    matches!(path.rsplit('.').nth(1), Some("test" | "spec"))
}

fn remember_killers(contents: &mut Contents) {
    contents.killers.retain(|_, killer| {
        killer.runs_ago = killer.runs_ago.saturating_add(1);
        killer.runs_ago <= MOST_RUNS_AWAY
    });
    for entry in contents.entries.values() {
        match entry.killed_by {
            Some(test) => {
                contents.killers.insert(entry.id.clone(), LastKiller { test, runs_ago: 0 })
            }
            None => contents.killers.remove(&entry.id),
        };
    }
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
    let entries = contents.entries.values_mut();
    let judging = entries.flat_map(|entry| entry.killed_by.iter_mut().chain(&mut entry.covered_by));
    for test in judging.chain(contents.killers.values_mut().map(|killer| &mut killer.test)) {
        *test = renumber(*test);
    }
    for group in contents.groups.values_mut() {
        group.flaky = group.flaky.iter().map(|&test| renumber(test)).collect();
    }
}
