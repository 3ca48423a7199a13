//! Reads the system's table of processes.

pub(super) use system::{list, start_time};
#[cfg(target_os = "linux")]
pub(super) use system::{row, session};

/// A live process.
pub(super) struct Row {
    pub pid: i32,
    pub parent: i32,
    pub group: i32,
    pub session_or_group: i32,
    pub resident_bytes: u64,
    #[cfg(not(target_os = "linux"))]
    command_and_environment: String,
}

#[cfg(target_os = "linux")]
mod system {
    use std::fs::{self, File};
    use std::io::Read;

    use super::Row;

    /// The processes started at or after `since`, a value of [`start_time`].
    pub fn list(since: u64) -> Vec<Row> {
        (fs::read_dir("/proc").into_iter().flatten().flatten())
            .filter_map(|entry| stat(entry.file_name().to_str()?.parse().ok()?))
            .filter_map(|(row, is_alive, started)| (is_alive && started >= since).then_some(row))
            .collect()
    }

    pub fn row(pid: i32) -> Option<Row> {
        stat(pid).and_then(|(row, is_alive, _)| is_alive.then_some(row))
    }

    /// Also of one that only waits to be reaped.
    pub fn session(pid: i32) -> Option<i32> {
        stat(pid).map(|(row, ..)| row.session_or_group)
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
        };
        Some((row, !dead, field(22)?))
    }

    impl Row {
        /// The tags that the process bears: in its limits, and in the environment's variables whose
        /// names start with `prefix`.
        pub fn tags(&self, prefix: &str) -> Vec<u64> {
            let read = |file: &str| {
                let bytes = fs::read(format!("/proc/{}/{file}", self.pid)).unwrap_or_default();
                String::from_utf8_lossy(&bytes).into_owned()
            };
            let (limits, variables) = (read("limits"), read("environ"));
            let limit = limits.lines().filter_map(|line| line.strip_prefix("Max file locks"));
            let named = variables.split('\0').filter(|entry| entry.starts_with(prefix));
            let values = limit.chain(named.filter_map(|entry| Some(entry.split_once('=')?.1)));
            values.filter_map(|value| value.split_whitespace().next()?.parse().ok()).collect()
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::process::Command;

    use super::Row;

    pub fn list(_since: u64) -> Vec<Row> {
        let columns = "pid=,ppid=,pgid=,rss=,state=,command=";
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
            command_and_environment: line.to_owned(),
        };
        (!fields.next()?.starts_with('Z')).then_some(row)
    }

    impl Row {
        pub fn tags(&self, prefix: &str) -> Vec<u64> {
            let named = self.command_and_environment.split(' ').filter(|it| it.starts_with(prefix));
            named.filter_map(|word| word.split_once('=')?.1.parse().ok()).collect()
        }
    }
}
