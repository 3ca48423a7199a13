//! Moves bytes to and from a process without ever blocking on it.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::output::Output;

/// Far more than any real suite prints between two looks at its output.
const FLOOD: usize = 256 << 20;
const CHUNK: usize = 64 << 10;
/// Enough to empty the largest kernel buffer, yet a tireless writer cannot hold us.
const CHUNKS_PER_TURN: usize = 32;

pub(super) struct Streams {
    /// Stdout and stderr together; `None` once closed.
    printed: Option<PipeReader>,
    channel: Option<UnixStream>,
    output: Output,
    unsent: VecDeque<u8>,
    received: VecDeque<u8>,
    /// How many whole lines `received` holds.
    lines: usize,
    chunk: Box<[u8]>,
}

impl Streams {
    pub fn new(printed: PipeReader, channel: Option<UnixStream>) -> io::Result<Streams> {
        rustix::io::ioctl_fionbio(&printed, true)?;
        channel.iter().try_for_each(|channel| channel.set_nonblocking(true))?;
        Ok(Streams {
            printed: Some(printed),
            channel,
            output: Output::default(),
            unsent: VecDeque::new(),
            received: VecDeque::new(),
            lines: 0,
            chunk: vec![0; CHUNK].into(),
        })
    }

    pub fn send(&mut self, line: &str) {
        self.unsent.extend(line.as_bytes());
        if !line.ends_with('\n') {
            self.unsent.push_back(b'\n');
        }
        self.flush();
    }

    pub fn next_line(&mut self) -> Option<String> {
        self.lines = self.lines.checked_sub(1)?;
        let mut line = Vec::new();
        io::BufRead::read_until(&mut self.received, b'\n', &mut line).ok()?;
        line.pop();
        Some(String::from_utf8_lossy(&line).into_owned())
    }

    pub fn take_output(&mut self) -> String {
        self.read_printed();
        std::mem::take(&mut self.output).into_text()
    }

    pub fn is_flooded(&self) -> bool {
        self.output.total.max(self.received.len()) > FLOOD
    }

    /// Waits up to `timeout` for anything to move, and moves it. True if `alarm` is readable.
    pub fn pump(&mut self, timeout: Duration, alarm: Option<BorrowedFd>) -> bool {
        let writing = if self.unsent.is_empty() { PollFlags::empty() } else { PollFlags::OUT };
        let sources = [
            (self.printed.as_ref().map(AsFd::as_fd), PollFlags::IN),
            (self.channel.as_ref().map(AsFd::as_fd), PollFlags::IN | writing),
            (alarm, PollFlags::IN),
        ];
        let mut polled: Vec<_> = (sources.iter())
            .filter_map(|&(fd, events)| Some(PollFd::from_borrowed_fd(fd?, events)))
            .collect();
        // A signal cuts the wait short with nothing ready, and the caller comes round again.
        let _ = poll(&mut polled, Timespec::try_from(timeout).ok().as_ref());
        let mut ready = polled.iter().map(|fd| !fd.revents().is_empty());
        let [printed, channel, alarm] =
            sources.map(|(fd, _)| fd.is_some() && ready.next() == Some(true));
        if printed {
            self.read_printed();
        }
        if channel {
            self.flush();
            self.read_channel();
        }
        alarm
    }

    pub fn read_channel(&mut self) {
        drain(&mut self.channel, &mut self.chunk, |bytes| {
            self.lines += bytes.iter().filter(|&&byte| byte == b'\n').count();
            self.received.extend(bytes);
        });
    }

    /// Forgets the lines that arrive during `work`.
    pub fn ignoring_lines(&mut self, work: impl FnOnce(&mut Streams)) {
        let kept = (std::mem::take(&mut self.received), self.lines);
        work(self);
        (self.received, self.lines) = kept;
    }

    fn read_printed(&mut self) {
        drain(&mut self.printed, &mut self.chunk, |bytes| self.output.push(bytes));
    }

    fn flush(&mut self) {
        while !self.unsent.is_empty() {
            match self.channel.as_mut().map(|channel| channel.write(self.unsent.as_slices().0)) {
                Some(Ok(length)) => drop(self.unsent.drain(..length)),
                Some(Err(error)) if is_transient(&error) => return,
                _ => self.unsent.clear(),
            }
        }
    }
}

/// Passes on what `source` holds now, and closes it at its end.
fn drain(source: &mut Option<impl Read>, chunk: &mut [u8], mut sink: impl FnMut(&[u8])) {
    for _ in 0..CHUNKS_PER_TURN {
        match source.as_mut().map(|source| source.read(chunk)) {
            Some(Ok(length @ 1..)) => sink(&chunk[..length]),
            Some(Err(error)) if is_transient(&error) => return,
            _ => return *source = None,
        }
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
