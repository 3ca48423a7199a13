//! Finds and signals the processes that are provably ours.

use std::collections::HashSet;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::deadline::Usage;
use crate::platform::{self, Row, TAG_VARIABLE, table};

/// The time between TERM and KILL.
pub(super) const GRACE: Duration = Duration::from_millis(200);
/// A process stuck in the kernel outlasts even KILL, and must not hang the run.
const KILL_PATIENCE: Duration = Duration::from_secs(5);
const RECHECK: Duration = Duration::from_millis(2);

/// A tag is a run's id followed by this many bits that number the launch.
const LAUNCH_BITS: u32 = 23;
const ID_DIGITS: usize = 10;

/// Names a run's folder and marks its processes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct RunId(u64);

impl RunId {
    pub fn random() -> RunId {
        // The top bit keeps tags far from any limit that a person would set.
        RunId((RandomState::new().hash_one(std::process::id()) | 1 << 63) >> (64 - 4 * ID_DIGITS))
    }

    pub fn parse(text: &str) -> Option<RunId> {
        let id = RunId(u64::from_str_radix(text, 16).ok()?);
        (text.len() == ID_DIGITS && id.to_string() == text).then_some(id)
    }

    pub fn end_processes(self) {
        Family { run: self, launch: None }.end(GRACE, || std::thread::sleep(RECHECK));
    }

    /// Marks what `command` starts, and returns the tag.
    pub(super) fn mark(self, command: &mut Command) -> u64 {
        static LAUNCHES: AtomicU64 = AtomicU64::new(0);
        let tag =
            self.0 << LAUNCH_BITS | (LAUNCHES.fetch_add(1, Ordering::Relaxed) % (1 << LAUNCH_BITS));
        command.env(self.variable(), tag.to_string());
        platform::with_tag(command, tag);
        tag
    }

    /// Named after the run, so that a run inside a run bears both marks.
    fn variable(self) -> String {
        format!("{TAG_VARIABLE}{self}")
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}", self.0)
    }
}

/// The processes that stem from one launch, or from any launch of a run.
#[derive(Clone, Copy)]
pub(super) struct Family {
    run: RunId,
    launch: Option<Launched>,
}

#[derive(Clone, Copy)]
struct Launched {
    tag: u64,
    leader: Pid,
    started: u64,
}

impl Family {
    /// Good only until `leader` is reaped, since its number may then be given out again.
    pub fn of(run: RunId, tag: u64, leader: Pid) -> Family {
        let started = table::start_time(leader.as_raw_pid());
        Family { run, launch: Some(Launched { tag, leader, started }) }
    }

    pub fn usage(&self) -> Usage {
        let members = self.members();
        Usage {
            at: Instant::now(),
            resident_bytes: members.iter().map(|member| member.resident_bytes).sum(),
            cpu: members.iter().map(|member| member.cpu).sum(),
            runnable: members.iter().map(table::runnable_threads).sum(),
        }
    }

    /// TERM, up to `grace` for all to exit, then KILL. `pause` passes a moment of the wait.
    pub fn end(&self, grace: Duration, mut pause: impl FnMut()) {
        let mut members = self.members();
        self.signal(&members, Signal::TERM);
        let began = Instant::now();
        while !members.is_empty() && began.elapsed() < grace.saturating_add(KILL_PATIENCE) {
            if began.elapsed() >= grace {
                self.signal(&members, Signal::KILL);
            }
            pause();
            members = self.members();
        }
        // The group may hold a process that was born while the table was being read.
        self.signal(&[], Signal::KILL);
    }

    /// Signals each process once: many programs take a second TERM as an order to skip clean-up.
    fn signal(&self, members: &[Row], signal: Signal) {
        let group = self.launch.map(|launch| launch.leader);
        let is_outside = |member: &&Row| group.is_none_or(|it| it.as_raw_pid() != member.group);
        let outside_group =
            members.iter().filter(is_outside).filter_map(|it| Pid::from_raw(it.pid));
        // Failure means that the process has gone already.
        for pid in outside_group {
            let _ = kill_process(pid, signal);
        }
        if let Some(group) = group {
            let _ = kill_process_group(group, signal);
        }
    }

    fn members(&self) -> Vec<Row> {
        let variable = self.run.variable();
        let is_marked = |row: &Row| match self.launch {
            Some(launch) => {
                row.session_or_group == launch.leader.as_raw_pid()
                    || table::tags(row, &variable).contains(&launch.tag)
            }
            None => table::tags(row, &variable).iter().any(|tag| tag >> LAUNCH_BITS == self.run.0),
        };
        let rows = table::list(self.launch.map_or(0, |launch| launch.started));
        let (mut members, mut others): (Vec<_>, Vec<_>) = rows.into_iter().partition(is_marked);
        loop {
            let known: HashSet<i32> = members.iter().map(|member| member.pid).collect();
            members.extend(others.extract_if(.., |row| known.contains(&row.parent)));
            if members.len() == known.len() {
                return members;
            }
        }
    }
}
