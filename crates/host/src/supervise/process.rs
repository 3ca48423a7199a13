//! One supervised process, with all that it starts.

use std::io::{self, PipeReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use incisor_model::{Error, Result};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use super::deadline::{Deadline, Usage};
use super::family::{Family, GRACE, RunId};
use super::streams::Streams;
use super::{Exit, Received};
use crate::interrupt;
use crate::platform::{self, Spawner};

/// The longest that an interrupt goes unnoticed.
const TICK: Duration = Duration::from_millis(50);
const SAMPLE_INTERVAL: Duration = Duration::from_millis(100);
const PAUSE: Duration = Duration::from_millis(2);

/// Dropping it ends the process and its descendants.
pub struct Process {
    leader: Child,
    family: Family,
    streams: Streams,
    /// Becomes readable when the leader has exited.
    exited: PipeReader,
    memory_limit: Option<u64>,
    sampled: Instant,
    /// The latest sample, with the deadline that it was taken under.
    usage: Option<(Deadline, Usage)>,
    /// The deadline that was found to have passed, and was allowed one last look.
    overdue: Option<Deadline>,
    /// Adds up the time that its deadlines have given back.
    pub(crate) waited: Arc<Mutex<Duration>>,
    exit: Option<Exit>,
    spawner: Option<Arc<dyn Spawner>>,
}

impl Process {
    pub(crate) fn start(
        command: Command,
        run: RunId,
        channel: bool,
        memory_limit: Option<u64>,
        spawner: Option<Arc<dyn Spawner>>,
    ) -> Result<Process> {
        let program = command.get_program().to_string_lossy().into_owned();
        Process::try_start(command, run, channel, memory_limit, spawner).map_err(|error| {
            Error::unmeasured(
                format!("{program}: cannot start: {error}"),
                "Check that the program is installed, executable and on PATH.",
            )
        })
    }

    fn try_start(
        mut command: Command,
        run: RunId,
        channel: bool,
        memory_limit: Option<u64>,
        spawner: Option<Arc<dyn Spawner>>,
    ) -> io::Result<Process> {
        let (printed, printer) = io::pipe()?;
        let (exited, exit_notice) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(printer.try_clone()?).stderr(printer);
        platform::in_own_session(&mut command);
        let tag = run.mark(&mut command);
        let (ours, theirs) = channel.then(UnixStream::pair).transpose()?.unzip();
        if let Some(theirs) = theirs {
            platform::with_channel(&mut command, theirs.into())?;
        }
        let streams = Streams::new(printed, ours)?;
        let leader = match &spawner {
            Some(spawner) => spawner.spawn(command)?,
            None => platform::spawn(command)?,
        };
        let pid = Pid::from_child(&leader);
        let process = Process {
            leader,
            family: Family::of(run, tag, pid),
            streams,
            exited,
            memory_limit,
            sampled: Instant::now(),
            usage: None,
            overdue: None,
            waited: Arc::default(),
            exit: None,
            spawner,
        };
        // Left unreaped, the leader keeps its number, so signals to its group can hit no stranger.
        std::thread::Builder::new().spawn(move || {
            let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
            let _ = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), options));
            drop(exit_notice);
        })?;
        Ok(process)
    }

    /// Sends a line to descriptor 3. Never blocks; a dead peer shows up in `receive`.
    pub fn send(&mut self, line: &str) {
        self.streams.send(line);
    }

    /// The next line from descriptor 3. Lines already sent come before `Ended`, by which time the
    /// process and its descendants are gone.
    pub fn receive(&mut self, deadline: &Deadline) -> Received {
        loop {
            if let Some(line) = self.streams.next_line() {
                return Received::Line(line);
            }
            if let Some(exit) = &self.exit {
                return Received::Ended(exit.clone());
            }
            self.step(TICK, deadline);
        }
    }

    /// Returns when the leader exits, even if a stray child holds the pipes, and ends the strays.
    pub fn wait(&mut self, deadline: &Deadline) -> Exit {
        loop {
            if let Some(exit) = &self.exit {
                return exit.clone();
            }
            self.step(TICK, deadline);
        }
    }

    /// Like [`wait`](Self::wait), but gives up after `longest` and leaves the process running.
    pub fn poll(&mut self, longest: Duration, deadline: &Deadline) -> Option<Exit> {
        if self.exit.is_none() {
            self.step(longest, deadline);
        }
        self.exit.clone()
    }

    /// The head and tail of stdout and stderr since the last call. Resets the flood count.
    pub fn take_output(&mut self) -> String {
        self.streams.take_output()
    }

    /// TERM to the process and its descendants, up to `grace` for them to exit, then KILL.
    pub fn end_with_grace(&mut self, grace: Duration) {
        if self.exit.is_none() {
            self.family.end(grace, || pause(&mut self.streams));
            self.streams.read_channel();
            self.exit = Some(self.reap());
        }
    }

    fn step(&mut self, longest: Duration, deadline: &Deadline) {
        if let Some(reason) = self.broken_limit(deadline) {
            self.streams.read_channel();
            // An answer given while dying would pass for a result.
            self.streams.ignoring_lines(|streams| self.family.end(GRACE, || pause(streams)));
            self.reap();
            self.exit = Some(reason);
            return;
        }
        // We may be the ones who are late, so what is waiting at the deadline still counts.
        let left = deadline.left();
        self.overdue = left.is_zero().then(|| deadline.clone());
        if self.streams.pump(left.min(longest), Some(self.exited.as_fd())) {
            self.end_with_grace(GRACE);
        }
    }

    fn broken_limit(&mut self, deadline: &Deadline) -> Option<Exit> {
        if interrupt::requested() || self.spawner.as_ref().is_some_and(|it| it.is_recalled()) {
            Some(Exit::Interrupted)
        } else if self.streams.is_flooded() {
            Some(Exit::OutputFlood)
        } else if self.sample(deadline) > self.memory_limit.unwrap_or(u64::MAX) {
            Some(Exit::OutOfMemory)
        } else {
            let had_its_look = self.overdue.as_ref().is_some_and(|it| it.is(deadline));
            (had_its_look && deadline.left().is_zero()).then_some(Exit::TimedOut)
        }
    }

    /// Returns the resident bytes, or 0 between two samples.
    fn sample(&mut self, deadline: &Deadline) -> u64 {
        if self.sampled.elapsed() < SAMPLE_INTERVAL {
            return 0;
        }
        let now = self.family.usage();
        if let Some((_, then)) = self.usage.as_ref().filter(|(it, _)| it.is(deadline)) {
            *crate::lock(&self.waited) += deadline.allow_for(then, &now);
        }
        self.sampled = now.at;
        self.usage.insert((deadline.clone(), now)).1.resident_bytes
    }

    fn reap(&mut self) -> Exit {
        let status = self.leader.wait().ok();
        match status.and_then(|status| status.signal()) {
            Some(signal) => Exit::Signal(signal),
            None => Exit::Code(status.and_then(|status| status.code()).unwrap_or(-1)),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end_with_grace(GRACE);
    }
}

/// Keeps reading meanwhile, so that a process is not kept from exiting by a full pipe.
fn pause(streams: &mut Streams) {
    streams.pump(PAUSE, None);
}
