//! Runs a tool that answers on stdout, such as an external detector.

use std::fs;
use std::process::Command;
use std::time::Duration;

use incisor_model::Result;

use crate::Deadline;
use crate::files::Context;
use crate::supervise::RunId;
use crate::{Exit, Launch, Process, Secrets, Tree};

/// A supervised process has one pipe for all that it prints, so a shell puts files in the place of
/// stdin and stdout. The tool's own words reach the shell as arguments only.
const REDIRECT: &str = r#"input=$1 output=$2; shift 2; exec "$@" <"$input" >"$output""#;
/// Blocks of 512 bytes that a file may grow to, so that endless output cannot fill the disk.
const SIZE_LIMIT: &str = "ulimit -f 2097152 2>/dev/null";

pub struct Captured {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    /// Its start and its end, without secrets, since results quote it.
    pub stderr: String,
}

/// Runs in `launch.dir` itself, not in a copy. When it returns, the tool's descendants are gone.
pub fn capture(launch: &Launch, stdin: &[u8], timeout: Duration) -> Result<Captured> {
    let folder = tempfile::tempdir().context("create", &std::env::temp_dir())?;
    let (input, output) = (folder.path().join("input"), folder.path().join("output"));
    fs::write(&input, stdin).context("write", &input)?;
    fs::write(&output, "").context("write", &output)?;

    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("{SIZE_LIMIT}; {REDIRECT}"), "incisor"]).args([&input, &output]);
    command.arg(&launch.program).args(&launch.args).current_dir(&launch.dir);
    for (name, value) in &launch.env {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let mut process = Process::start(command, RunId::random(), false, launch.memory_limit, None)?;
    let exit = process.wait(&Deadline::after(timeout));
    let stdout = fs::read(&output).context("read", &output)?;
    let mut stderr = process.take_output();
    if !stderr.is_empty() {
        stderr = Secrets::of(&Tree::containing(&launch.dir, &[])?).redact(stderr);
    }
    Ok(Captured { exit, stdout, stderr })
}
