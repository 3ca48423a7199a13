//! Reads the table of processes in `/proc`.

use std::fs::{self, File};
use std::io::Read;

use crate::platform::{Row, TAG_VARIABLE};

/// The processes started at or after `since`, a value of [`start_time`].
pub fn list(since: u64) -> Vec<Row> {
    (fs::read_dir("/proc").into_iter().flatten().flatten())
        .filter_map(|entry| stat(entry.file_name().to_str()?.parse().ok()?))
        .filter_map(|(row, started)| row.filter(|_| started >= since))
        .collect()
}

fn row(pid: i32) -> Option<Row> {
    stat(pid)?.0
}

pub fn start_time(pid: i32) -> u64 {
    stat(pid).map_or(0, |(_, started)| started)
}

/// The row, unless the process is dead and only waits to be reaped, and its start time.
fn stat(pid: i32) -> Option<(Option<Row>, u64)> {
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
 words: String::new(),
    };
    Some(((!dead).then_some(row), field(22)?))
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
    let marks = |row: &Row| tags(row, TAG_VARIABLE);
    let own = row(sender).as_ref().map(marks).unwrap_or_default();
    // Of a run inside a run, only the innermost launch counts.
    let is_kin = |row: Row| own.first().is_some_and(|tag| marks(&row).contains(tag));
    let is_member = |row: &Row| row.group == target.wrapping_neg();
    match target {
        0 => true,
        -1 => false,
        1.. => row(target).is_none_or(is_kin),
        _ => list(0).into_iter().filter(is_member).all(is_kin),
    }
}

