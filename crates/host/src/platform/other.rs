//! Other Unix systems, such as macOS. A run there has to ask for no confinement, copies every
//! folder, and walks the whole copy after each trial.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use incisor_model::Confinement;

use super::{Places, Policy, Refusal, Spawner};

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

pub(crate) fn with_tag(_: &mut Command, _: u64) {}

pub(crate) enum Watch {}

impl Watch {
    pub fn peek_touched(&mut self) -> Option<BTreeSet<PathBuf>> {
        match *self {}
    }

    pub fn new() -> Option<Watch> {
        None
    }

    pub fn close(self) {}

    pub fn add(&mut self, _: &Path, _: &Path) -> bool {
        match *self {}
    }

    pub fn touched(&mut self) -> Option<BTreeSet<PathBuf>> {
        match *self {}
    }

    pub fn take_opened(&mut self) -> Option<BTreeSet<PathBuf>> {
        match *self {}
    }
}

/// By `ps`.
pub(crate) mod table {
    use std::process::Command;
    use std::time::Duration;

    use crate::platform::Row;

    pub fn list(_since: u64) -> Vec<Row> {
        let columns = "pid=,ppid=,pgid=,rss=,time=,state=,command=";
        let printed = Command::new("/bin/ps").args(["-axEww", "-o", columns]).output();
        let printed = printed.map(|output| output.stdout).unwrap_or_default();
        String::from_utf8_lossy(&printed).lines().filter_map(parse).collect()
    }

    pub fn start_time(_pid: i32) -> u64 {
        0
    }

    fn parse(line: &str) -> Option<Row> {
        let mut fields = line.split_whitespace();
        let mut number = || fields.next()?.parse().ok();
        let (pid, parent, group) = (number()?, number()?, number()?);
        let row = Row {
            pid,
            parent,
            group,
            session_or_group: group,
            resident_bytes: fields.next()?.parse::<u64>().ok()? * 1024,
            cpu: minutes_and_seconds(fields.next()?).unwrap_or_default(),
            words: line.to_owned(),
        };
        (!fields.next()?.starts_with('Z')).then_some(row)
    }

    fn minutes_and_seconds(text: &str) -> Option<Duration> {
        let add = |sum: f64, part: &str| Some(sum * 60.0 + part.parse::<f64>().ok()?);
        Duration::try_from_secs_f64(text.split(':').try_fold(0.0, add)?).ok()
    }

    pub fn runnable_threads(row: &Row) -> u32 {
        row.words.split_whitespace().nth(5).is_some_and(|state| state.starts_with('R')).into()
    }

    pub fn tags(row: &Row, prefix: &str) -> Vec<u64> {
        let named = row.words.split(' ').filter(|it| it.starts_with(prefix));
        named.filter_map(|word| word.split_once('=')?.1.parse().ok()).collect()
    }
}

pub(crate) mod overlay {
    use std::io::{self, ErrorKind};
    use std::path::Path;
    use std::process::Command;

    pub(crate) fn is_wanted_anyway() -> bool {
        false
    }

    pub(crate) fn enter() -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    pub(crate) fn works_in(_: &Path) -> bool {
        false
    }

    pub(crate) fn mount(_: &Path, _: &Path, _: &Path, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    pub(crate) fn hide(_: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    pub(crate) fn unmount_below(_: &Path) {}

    pub(crate) fn let_unmount(_: &mut Command) {}
}
