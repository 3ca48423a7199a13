//! Tells which of a run's inputs have been saved with new content, and stops the work that they outdate.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use incisor_host::{Activity, interrupt, lock};
use incisor_model::{Change, ChangeKind, Inputs, Result, describe_changes};
use incisor_project::CONFIG_FILE;

use crate::config::Config;
use crate::inputs::{self, Subject};
use crate::project::Project;

/// How soon a wait notices Ctrl-C.
const TICK: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub struct Saved {
    changes: BTreeMap<String, ChangeKind>,
    pub at: Instant,
}

#[derive(Default)]
pub struct Saves {
    state: Mutex<State>,
    arrived: Condvar,
}

#[derive(Default)]
struct State {
    pending: Option<Saved>,
    /// An edit to one of these stops no work.
    spared: HashSet<String>,
    /// Files that count only because the tests have read them, with the digests that they had then.
    read: BTreeMap<String, String>,
}

impl Saved {
    pub fn paths(&self) -> Vec<&str> {
        self.changes.keys().map(String::as_str).collect()
    }

    pub fn edits_only(&self, files: &HashSet<String>) -> bool {
        self.changes.iter().all(|(path, &kind)| kind == ChangeKind::Edited && files.contains(path))
    }

    pub fn describe(&self) -> String {
        let changes = self.changes.iter().map(|(path, &kind)| Change { kind, path });
        describe_changes(&Vec::from_iter(changes)).unwrap_or_default()
    }
}

impl Saves {
    pub fn during<T>(project: &Project, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        /// Also on a panic, or the scope would wait for ever.
        struct Ending<'a>(&'a AtomicBool);
        impl Drop for Ending<'_> {
            fn drop(&mut self) {
                self.0.store(true, Ordering::Relaxed);
            }
        }
        let mut activity = Activity::in_project(&project.root);
        let (mut seen, mut failure) = (look(project, &Inputs::default())?, None);
        let (saves, is_over) = (Self::default(), AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    if !activity.wait() {
                        continue;
                    }
                    let at = Instant::now();
                    seen.read.append(&mut lock(&saves.state).read);
                    let now = look(project, &seen);
                    let mut changes = now.as_ref().map_or(Vec::new(), |now| seen.changes(now));
                    let error = now.as_ref().err().cloned();
                    if std::mem::replace(&mut failure, error) != failure {
                        changes.push(Change { kind: ChangeKind::Edited, path: CONFIG_FILE });
                    }
                    saves.add(&changes, at);
                    seen = now.unwrap_or(std::mem::take(&mut seen));
                }
            });
            let _ending = Ending(&is_over);
            work(&saves)
        })
    }

    /// Waits for all that was saved since the last call. `None` at Ctrl-C.
    pub fn next(&self) -> Option<Saved> {
        let mut state = lock(&self.state);
        while state.pending.is_none() && !interrupt::is_signalled() {
            state =
                self.arrived.wait_timeout(state, TICK).unwrap_or_else(PoisonError::into_inner).0;
        }
        interrupt::resume();
        state.spared.clear();
        state.pending.take().filter(|_| !interrupt::is_signalled())
    }

    /// Until the next save is taken, edits to these files stop no work. False if others are waiting.
    pub fn spare(&self, files: &HashSet<String>) -> bool {
        let mut state = lock(&self.state);
        let is_possible = state.pending.as_ref().is_none_or(|it| it.edits_only(files));
        if is_possible {
            state.spared.clone_from(files);
            interrupt::resume();
        }
        is_possible && !interrupt::is_signalled()
    }

    pub fn also_watch(&self, inputs: Option<&Inputs>) {
        let read = inputs.into_iter().flat_map(|it| it.read.clone());
        lock(&self.state).read.extend(read.filter(|(_, digest)| digest != Inputs::CHANGING));
    }

    fn add(&self, changes: &[Change<'_>], at: Instant) {
        let State { pending, spared, .. } = &mut *lock(&self.state);
        for change in changes {
            let saved = pending.get_or_insert(Saved { changes: BTreeMap::new(), at });
            let kind = saved.changes.entry(change.path.into()).or_insert(change.kind);
            // An editor may move a file away before it writes the new one.
            *kind = match (*kind, change.kind) {
                (ChangeKind::Deleted, ChangeKind::Added) => ChangeKind::Edited,
                (first, ChangeKind::Edited) => first,
                (_, last) => last,
            };
            saved.at = at;
        }
        if pending.as_ref().is_some_and(|it| !it.edits_only(spared)) {
            interrupt::cancel();
        }
        self.arrived.notify_all();
    }
}

fn look(project: &Project, before: &Inputs) -> Result<Inputs> {
    let mut now = inputs::today(project, &Config::of(project)?, Subject::Tests)?;
    // Among these are an editor's backups, and a file to which this command's output is sent.
    now.untracked.clear();
    now.files.retain(|path, _| !is_an_editors(path));
    inputs::reader(project).add(&mut now, before.read.keys());
    Ok(now)
}

/// What an editor writes beside a file while it saves it.
fn is_an_editors(path: &str) -> bool {
    let name = incisor_project::path::name(path);
    let endings = ["~", "#", ".tmp", ".crswap", ".kate-swp", "___jb_tmp___", "___jb_old___"];
    name == "4913"
        || name.starts_with(".goutputstream-")
        || endings.iter().any(|it| name.ends_with(it))
}
