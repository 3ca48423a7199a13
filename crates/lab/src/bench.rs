//! What all the projects of one run share: the copies' folder, the known tests, the user's ear.

use std::path::Path;
use std::sync::{Arc, Mutex, Once, OnceLock};

use incisor_host::{Scratch, Secrets, Tree, Workspace};
use incisor_model::{Stage, Status};

use crate::clock::Clock;
use crate::engine::{each, lock};
use crate::repoint::Repointer;
use crate::roster::Roster;
use crate::stop::Step;
use crate::{Progress, Settings};

pub(crate) struct Bench<'a> {
    pub root: &'a Path,
    pub settings: &'a Settings,
    pub tests: Roster,
    pub secrets: Arc<Secrets>,
    pub clock: &'a Clock,
    tree: &'a Tree,
    /// Made for the first copy, as a run that reuses every verdict needs none.
    original: OnceLock<incisor_model::Result<(Scratch, Repointer)>>,
    progress: &'a (dyn Fn(Progress) + Sync),
    notices: Mutex<Vec<String>>,
    mutants: usize,
    judging: Once,
}

impl<'a> Bench<'a> {
    pub fn new(
        root: &'a Path,
        settings: &'a Settings,
        tree: &'a Tree,
        clock: &'a Clock,
        mutants: usize,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Self {
        let secrets = Arc::new(Secrets::of(tree));
        Self {
            root,
            settings,
            tests: Roster::new(secrets.clone()),
            secrets,
            clock,
            tree,
            original: OnceLock::new(),
            progress,
            notices: Mutex::default(),
            mutants,
            judging: Once::new(),
        }
    }

    /// One copy per worker, but no more than there is work for.
    pub fn copies(&self, work: usize) -> Step<Vec<Workspace>> {
        let stage = self.clock.enter(Stage::Copy);
        let capture = || Ok((Scratch::create(self.tree)?, Repointer::survey(self.root)?));
        let (scratch, repointer) =
            self.original.get_or_init(capture).as_ref().map_err(Clone::clone)?;
        let copies = each(&mut vec![(); self.settings.jobs.min(work).max(1)], |()| {
            let mut copy = scratch.copy()?;
            repointer.apply(&mut copy)?;
            Ok(copy)
        });
        self.clock.enter(stage);
        copies
    }

    pub fn phase(&self, name: &str) {
        (self.progress)(Progress::Phase(name.into()));
    }

    pub fn trace(&self, text: impl FnOnce() -> String) {
        if self.settings.trace {
            (self.progress)(Progress::Trace(self.secrets.redact(text())));
        }
    }

    /// Says it once, however often it comes up.
    pub fn notice(&self, text: String) {
        let text = self.secrets.redact(text);
        let mut notices = lock(&self.notices);
        if !notices.contains(&text) {
            notices.push(text.clone());
            (self.progress)(Progress::Notice(text));
        }
    }

    pub fn notices(&self) -> Vec<String> {
        lock(&self.notices).clone()
    }

    pub fn start_judging(&self) {
        self.judging.call_once(|| (self.progress)(Progress::Started { mutants: self.mutants }));
    }

    pub fn judged(&self, status: Status) {
        self.start_judging();
        (self.progress)(Progress::Judged { status });
    }
}
