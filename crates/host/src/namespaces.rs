//! Finds out, by trying, whether this system lets a run have namespaces.

use std::ffi::OsString;
use std::io;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use crate::Deadline;
use crate::platform::overlay::{self, enter};
use crate::{Exit, Launch, Policy, Scratch, Tree};

const NAMESPACES: &str = "INCISOR_NAMESPACES";
const TRIAL: &str = "--internal-namespace-trial";
const TRIAL_PASSED: &str = "namespaces work";

/// Lets later copies have namespaces and overlays, where the system allows them. Call it before
/// any thread starts.
pub fn enter_namespaces(is_confined: bool) {
    let is_off = std::env::var_os(NAMESPACES).is_some_and(|it| it == "0");
    // There is no way back out of a user namespace, so a child goes first.
    if (is_confined || overlay::is_wanted_anyway()) && !is_off && passes_trial() {
        let _ = enter();
    }
}

fn passes_trial() -> bool {
    let trial = |program| Command::new(program).arg(TRIAL).stdin(Stdio::null()).output();
    (std::env::current_exe().and_then(trial))
        .is_ok_and(|it| it.stdout.starts_with(TRIAL_PASSED.as_bytes()))
}

/// If this process was started for the trial, makes it and returns true.
pub(crate) fn serve_trial() -> bool {
    let is_trial = std::env::args_os().skip(1).eq([OsString::from(TRIAL)]);
    if is_trial && enter().is_ok() && can_run_confined() == Some(true) {
        let _ = io::Write::write_all(&mut io::stdout(), format!("{TRIAL_PASSED}\n").as_bytes());
    }
    is_trial
}

/// A system can allow namespaces, and still refuse one of the things that they are needed for.
fn can_run_confined() -> Option<bool> {
    let outer = tempfile::tempdir().ok()?;
    let project = tempfile::tempdir_in(&outer).ok()?;
    let tree = Tree::of_folder(project.path()).ok()?;
    let scratch = Scratch::create(&tree, &Arc::new(Policy::new(&tree, &[]).ok()?)).ok()?;
    let copy = scratch.copy(0).ok()?;
    // The file beside the project shows that layers work.
    let args = vec!["-c".into(), ": >../trial".into()];
    let mut process =
        copy.spawn(Launch { program: "sh".into(), args, ..Launch::default() }).ok()?;
    Some(process.wait(&Deadline::after(Duration::from_secs(60))) == Exit::Code(0))
}
