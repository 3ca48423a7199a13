//! This executable again, in a process of its own, for work that may crash, grow or hang.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, Signal, getpid, kill_process, setrlimit};

use crate::{Exit, interrupt};

/// The longest that [`Helper::listen`] waits.
pub const TICK: Duration = Duration::from_millis(50);
/// How long a helper has to end what it started, once it is interrupted.
const GRACE: Duration = Duration::from_secs(3);
const MOST_COMPLAINTS: u64 = 8 << 10;

/// Speaks in lines. Dropping it ends the process.
pub struct Helper {
    child: Child,
    input: Sender<String>,
    output: Receiver<String>,
    complaints: Option<JoinHandle<String>>,
    memory_limit: u64,
    /// Counts down once an interrupt has been passed on.
    grace: Option<Duration>,
}

impl Helper {
    /// `memory_limit` is in resident bytes, and leaves out the programs that the helper starts.
    pub fn start(argument: &str, memory_limit: u64) -> io::Result<Self> {
        // That link holds even if an upgrade has replaced the file.
        let own = Some(PathBuf::from("/proc/self/exe")).filter(|it| it.exists());
        let ((reads, mut to), (from, writes), (mut errors, complains)) =
            (io::pipe()?, io::pipe()?, io::pipe()?);
        let (input, inputs) = mpsc::channel::<String>();
        let (outputs, output) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            inputs.iter().try_for_each(|line| to.write_all((line + "\n").as_bytes()))
        })?;
        thread::Builder::new().spawn(move || {
            BufReader::new(from).lines().map_while(Result::ok).try_for_each(|it| outputs.send(it))
        })?;
        let complaints = thread::Builder::new().spawn(move || {
            let mut first = Vec::new();
            let _ = errors.by_ref().take(MOST_COMPLAINTS).read_to_end(&mut first);
            let _ = io::copy(&mut errors, &mut io::sink());
            String::from_utf8_lossy(&first).into_owned()
        })?;
        let mut command = Command::new(own.map_or_else(std::env::current_exe, Ok)?);
        command.arg(argument).stdin(Stdio::from(reads)).stdout(writes).stderr(complains);
        Ok(Self {
            child: command.spawn()?,
            input,
            output,
            complaints: Some(complaints),
            memory_limit,
            grace: None,
        })
    }

    /// Sending never blocks. A helper that is gone shows in [`Self::listen`].
    pub fn input(&self) -> Sender<String> {
        self.input.clone()
    }

    /// The next line, `None` after a [`TICK`] without one, or how the helper ended.
    pub fn listen(&mut self) -> Result<Option<String>, Exit> {
        if self.resident_bytes().is_some_and(|it| it > self.memory_limit) {
            return Err(Exit::OutOfMemory);
        }
        if interrupt::requested() {
            let grace = self.grace.get_or_insert_with(|| {
                let _ = kill_process(Pid::from_child(&self.child), Signal::TERM);
                GRACE
            });
            *grace = grace.checked_sub(TICK).ok_or(Exit::Interrupted)?;
        }
        match self.output.recv_timeout(TICK) {
            Ok(line) => Ok(Some(line)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(self.end()),
        }
    }

    /// Ends it, and gives the start of what it wrote to stderr.
    pub fn into_complaints(mut self) -> String {
        self.end();
        self.complaints.take().and_then(|it| it.join().ok()).unwrap_or_default()
    }

    fn end(&mut self) -> Exit {
        let _ = self.child.kill();
        let status = self.child.wait().ok();
        match status.and_then(|it| it.signal()) {
            Some(signal) => Exit::Signal(signal),
            None => Exit::Code(status.and_then(|it| it.code()).unwrap_or(-1)),
        }
    }

    fn resident_bytes(&self) -> Option<u64> {
        let sizes = std::fs::read_to_string(format!("/proc/{}/statm", self.child.id())).ok()?;
        let pages: u64 = sizes.split(' ').nth(1)?.parse().ok()?;
        Some(pages * rustix::param::page_size() as u64)
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.end();
    }
}

/// In a helper: gives each line from its parent to `hear`, on another thread. When the parent is
/// gone, the helper is interrupted and then ended.
pub fn attend(hear: impl FnMut(String) + Send + 'static) -> incisor_model::Result<()> {
    interrupt::install()?;
    // A crash must leave no core file in the project.
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    thread::spawn(|| {
        io::stdin().lines().map_while(Result::ok).for_each(hear);
        let _ = kill_process(getpid(), Signal::TERM);
        thread::sleep(GRACE);
        let _ = kill_process(getpid(), Signal::KILL);
    });
    Ok(())
}

/// In a helper: a line for its parent.
pub fn say(line: &str) {
    let _ = writeln!(io::stdout().lock(), "{line}");
}
