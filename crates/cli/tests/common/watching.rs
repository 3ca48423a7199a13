//! A running `incisor mutate --watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

/// Only a test that has failed waits so long.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Watching {
    child: Child,
    lines: Receiver<String>,
}

impl Watching {
    pub fn start(mut command: Command) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self { child, lines }
    }

    /// All that it prints up to the next line that has `text`.
    #[track_caller]
    pub fn until(&self, text: &str) -> String {
        let mut printed = String::new();
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            printed += &format!("{line}\n");
            if line.contains(text) {
                return printed;
            }
        }
        panic!("no {text:?} in:\n{printed}");
    }

    /// As Ctrl-C does. Returns the exit code.
    pub fn interrupt(&mut self) -> Option<i32> {
        if self.child.try_wait().unwrap().is_none() {
            Command::new("sh")
                .args(["-c", &format!("kill -INT {}", self.child.id())])
                .status()
                .unwrap();
        }
        self.child.wait().unwrap().code()
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.interrupt();
    }
}
