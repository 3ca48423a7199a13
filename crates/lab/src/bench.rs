//! What all the projects of one run share: the copies' folder, the known tests, the user's ear.

use std::path::Path;
use std::sync::{Mutex, Once};

use incisor_host::{Scratch, Workspace};
use incisor_model::Status;

use crate::engine::{each, lock};
use crate::repoint::Repointer;
use crate::roster::Roster;
use crate::stop::Step;
use crate::{Progress, Settings};

pub(crate) struct Bench<'a> {
    pub root: &'a Path,
    pub settings: &'a Settings,
    pub tests: Roster,
    scratch: Scratch,
    repointer: Repointer,
    progress: &'a (dyn Fn(Progress) + Sync),
    notices: Mutex<Vec<String>>,
    mutants: usize,
    judging: Once,
}

impl<'a> Bench<'a> {
    pub fn new(
        root: &'a Path,
        settings: &'a Settings,
        scratch: Scratch,
        mutants: usize,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> incisor_model::Result<Self> {
        Ok(Self {
            root,
            settings,
            tests: Roster::default(),
            scratch,
            repointer: Repointer::survey(root)?,
            progress,
            notices: Mutex::default(),
            mutants,
            judging: Once::new(),
        })
    }

    /// One copy per worker, but no more than there is work for.
    pub fn copies(&self, work: usize) -> Step<Vec<Workspace>> {
        each(&mut vec![(); self.settings.jobs.min(work).max(1)], |()| {
            let mut copy = self.scratch.copy()?;
            self.repointer.apply(&mut copy)?;
            Ok(copy)
        })
    }

    pub fn phase(&self, name: &str) {
        (self.progress)(Progress::Phase(name.into()));
    }

    pub fn trace(&self, text: impl FnOnce() -> String) {
        if self.settings.trace {
            (self.progress)(Progress::Trace(text()));
        }
    }

    /// Says it once, however often it comes up.
    pub fn notice(&self, text: String) {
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
