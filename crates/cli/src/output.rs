//! Results go to stdout, everything else to stderr.

use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
use incisor_model::{Error, Outcome, Result};
use incisor_report::terminal::escape_lines;
use serde::Serialize;
use serde_json::json;

const ERROR: Style = AnsiColor::Red.on_default().bold();

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `document` under `--json`, and the styled `text` otherwise.
    pub fn result(self, document: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        if !self.json {
            return delivered(anstream::stdout().write_all(text().as_bytes()));
        }
        let mut stdout = BufWriter::new(io::stdout().lock());
        let written = serde_json::to_writer(&mut stdout, document).map_err(io::Error::from);
        delivered(written.and_then(|()| writeln!(stdout)).and_then(|()| stdout.flush()))
    }

    pub fn error(self, error: &Error) -> Outcome {
        let (message, remedy) = (escape_lines(&error.message), escape_lines(&error.remedy));
        aside(&format!("{ERROR}error:{ERROR:#} {message}\n{remedy}"));
        let details = json!({
            "message": error.message, "remedy": error.remedy, "exitCode": error.outcome.exit_code(),
        });
        // The error is on stderr already, and the exit code says that there was one.
        let _ = self.result(&json!({ "error": details }), String::new);
        error.outcome
    }
}

/// Prints text for another program, byte for byte.
pub fn verbatim(text: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    delivered(io::stdout().write_all(text.as_ref()))
}

pub fn notice(text: &str) {
    aside(&format!("note: {}", escape_lines(text)));
}

/// A line on stderr. Losing it is no reason to stop a run.
pub fn aside(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// A reader that has seen enough, such as `head`, is no error.
fn delivered(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::input(
            format!("cannot write to stdout: {error}"),
            "Send the output somewhere that can be written to.",
        )),
        _ => Ok(()),
    }
}
