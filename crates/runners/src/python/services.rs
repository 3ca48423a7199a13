//! The servers on which each worker keeps to a part of its own, as the shim has seen to.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use incisor_host::{Workspace, lock};
use incisor_model::Observation;
use incisor_protocol::{Session, Step, Trial};

use super::bytecode::Harvest;
use super::relay::Relay;

/// The endings of their addresses. The shim writes them to a file before it connects, since its
/// first attempt is the last thing that it does.
#[derive(Clone, Default)]
pub(super) struct Services(Arc<Mutex<BTreeSet<String>>>);

/// Reads that file when it is dropped, however the tests have ended.
pub(super) struct Reading {
    services: Services,
    file: PathBuf,
}

impl Services {
    pub fn file(copy: &Workspace) -> PathBuf {
        copy.private_dir().join("services")
    }

    pub fn reading(&self, copy: &Workspace) -> Reading {
        Reading { services: self.clone(), file: Self::file(copy) }
    }

    pub fn has(&self, address: &str) -> bool {
        lock(&self.0).iter().any(|ending| address.ends_with(ending))
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        let text = super::read(&self.file);
        lock(&self.services.0).extend(text.split_whitespace().map(String::from));
    }
}

pub(super) struct ReadSession {
    pub session: Box<dyn Session>,
    pub harvest: Harvest,
    pub relay: Relay,
    pub _reading: Reading,
}

impl Session for ReadSession {
    fn run(&mut self, trial: &Trial<'_>) -> Step<Observation> {
        let seen = self.session.run(trial);
        self.harvest.after_trial(trial.mutant.is_some());
        self.relay.exchange()?;
        seen
    }

    fn warm_up(&mut self, suite: &str, limit: std::time::Duration) {
        self.session.warm_up(suite, limit);
    }

    fn is_usable(&self) -> bool {
        self.session.is_usable()
    }

    fn can_be_fresh(&self) -> bool {
        self.session.can_be_fresh()
    }
}
