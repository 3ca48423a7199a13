//! Other systems offer no confinement, so a run there has to ask for none.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use incisor_model::Confinement;

use super::{Places, Policy, Refusal};
use crate::supervise::Spawner;

pub(super) fn best_confinement() -> Option<Confinement> {
    None
}

pub(super) fn can_monitor() -> bool {
    false
}

pub(super) fn listeners() -> Vec<super::policy::Listener> {
    Vec::new()
}

pub(crate) enum Sandbox {}

impl Sandbox {
    pub fn new(_: Arc<Policy>, _: Places) -> Option<Self> {
        None
    }

    pub fn spawner(&self) -> io::Result<Arc<dyn Spawner>> {
        match *self {}
    }

    pub fn downloader(&self, _: &[PathBuf]) -> io::Result<Arc<dyn Spawner>> {
        match *self {}
    }

    pub fn lend(&self, _: &[PathBuf]) -> io::Result<()> {
        match *self {}
    }

    pub fn settle(&self) -> io::Result<()> {
        match *self {}
    }

    pub fn restore(&self) -> bool {
        match *self {}
    }

    pub fn close(&self) {}

    pub fn set_mutated(&self, _: bool) {}

    pub fn take_refusals(&self) -> Vec<Refusal> {
        match *self {}
    }
}
