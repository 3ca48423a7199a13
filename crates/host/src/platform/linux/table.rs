//! Reads the table of processes in `/proc`.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::DirEntryExt;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process_group};

use crate::lock;
use crate::platform::{Row, TAG_VARIABLE};

/// The start times of the last listing, by number and inode. A reused number has another inode.
static STARTS: LazyLock<Mutex<HashMap<(i32, u64), u64>>> = LazyLock::new(Mutex::default);
/// What an entry has for an inode if the kernel could not make one.
const NO_INODE: u64 = 1;

/// The processes started at or after `since`, a value of [`start_time`]. Older ones are read once.
pub fn list(since: u64) -> Vec<Row> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let keys = entries.filter_map(|it| Some((it.file_name().to_str()?.parse().ok()?, it.ino())));
    let known = lock(&STARTS).clone();
    let (mut rows, mut starts) = (Vec::new(), HashMap::new());
    for key @ (pid, inode) in keys {
        if let Some(&started) = known.get(&key).filter(|&&it| it < since && inode != NO_INODE) {
            starts.insert(key, started);
        } else if let Some((row, is_alive, started)) = stat(pid) {
            starts.insert(key, started);
            rows.extend((is_alive && started >= since).then_some(row));
        }
    }
    *lock(&STARTS) = starts;
    rows
}

fn row(pid: i32) -> Option<Row> {
    stat(pid).and_then(|(row, is_alive, _)| is_alive.then_some(row))
}

pub fn start_time(pid: i32) -> u64 {
    stat(pid).map_or(0, |(.., started)| started)
}

/// The row, whether the process is more than a zombie, and its start time.
fn stat(pid: i32) -> Option<(Row, bool, u64)> {
    let mut buffer = [0; 1024];
    let length = File::open(format!("/proc/{pid}/stat")).ok()?.read(&mut buffer).ok()?;
    let text = String::from_utf8_lossy(&buffer[..length]);
    let fields: Vec<&str> = text.rsplit_once(") ")?.1.split(' ').collect();
    // Numbered as in proc(5), where the state is the third.
    let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
    let dead = matches!(fields[0], "Z" | "X") && field(20)? <= 1;
    let row = Row {
        pid,
        parent: field(4)?.try_into().ok()?,
        group: field(5)?.try_into().ok()?,
        session_or_group: field(6)?.try_into().ok()?,
        resident_bytes: field(24)? * rustix::param::page_size() as u64,
        cpu: Duration::from_secs((14..=17).filter_map(field).sum())
            / rustix::param::clock_ticks_per_second() as u32,
        words: String::new(),
    };
    Some((row, !dead, field(22)?))
}

/// How many of its threads are on a core or wait for one.
pub fn runnable_threads(row: &Row) -> u32 {
    let threads = fs::read_dir(format!("/proc/{}/task", row.pid)).into_iter().flatten().flatten();
    let states = threads.filter_map(|thread| fs::read_to_string(thread.path().join("stat")).ok());
    states.filter(|it| it.rsplit_once(") ").is_some_and(|it| it.1.starts_with('R'))).count() as u32
}

/// The tags that the process bears: in its limits, and in the environment's variables whose
/// names start with `prefix`.
pub fn tags(row: &Row, prefix: &str) -> Vec<u64> {
    let read = |file: &str| {
        let bytes = fs::read(format!("/proc/{}/{file}", row.pid)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    };
    let (limits, variables) = (read("limits"), read("environ"));
    let limit = limits.lines().filter_map(|line| line.strip_prefix("Max file locks"));
    let named = variables.split('\0').filter(|entry| entry.starts_with(prefix));
    let values = limit.chain(named.filter_map(|entry| Some(entry.split_once('=')?.1)));
    values.filter_map(|value| value.split_whitespace().next()?.parse().ok()).collect()
}

/// Whether all that a signal to `target` would reach stems from the same launch as `sender`.
/// As in kill(2), a negative number names a group, and -1 every process.
pub(super) fn are_kin(sender: i32, target: i32) -> bool {
    // Most are from a fork server to its own forks, so that case is kept cheap.
    let session = |pid| stat(pid).map(|(row, ..)| row.session_or_group);
    let is_near = || session(target.wrapping_abs()).is_some_and(|it| Some(it) == session(sender));
    // Of a run inside a run, only the innermost launch counts.
    let own = LazyCell::new(|| tags(&row(sender)?, TAG_VARIABLE).first().copied());
    let is_kin = |row: Row| own.is_some_and(|tag| tags(&row, TAG_VARIABLE).contains(&tag));
    let group = target.wrapping_neg();
    let is_empty = |group| test_kill_process_group(group) == Err(Errno::SRCH);
    match target {
        0 => true,
        -1 => false,
        _ if is_near() => true,
        1.. => row(target).is_none_or(is_kin),
        _ if Pid::from_raw(group.max(0)).is_none_or(is_empty) => true,
        _ => list(0).into_iter().filter(|row| row.group == group).all(is_kin),
    }
}
