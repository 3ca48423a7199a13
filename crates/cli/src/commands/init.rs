//! `incisor init`

mod cargo_mutants;
mod globs;
mod import;
mod mutmut;
mod stryker;
mod tools;
mod versions;
mod workflow;

use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::{fs, path::Path};

use incisor_model::{Error, Outcome, Result};
use incisor_project::CONFIG_FILE;
use incisor_report::terminal::escape;
use serde_json::json;

use crate::config::Config;
use crate::output::Output;
use crate::project::Project;

const EXAMPLES: &str = "\
Examples:
  incisor init              Write the files that are missing
  incisor init --dry-run    Only say what would be written and taken over";

const NEXT: &str = "
Next: run `incisor mutate`, then `incisor floors --raise`, and commit the files.
The workflow needs the repository variable INCISOR_GIT_URL: the git URL of incisor's source.
";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args, project: &Project, output: Output) -> Result<Outcome> {
    project.allow_policy_change("init")?;
    let root = &project.root;
    let top = incisor_host::git::top_level(root).unwrap_or_else(|| root.clone());
    let packages = workflow::detect(root)?;
    let import = tools::take_over(root)?;
    let floors = if root.join(CONFIG_FILE).exists() {
        Config::of(project)?.floors_path(project)?
    } else {
        root.join("mutation-floors.json")
    };
    let floor = import.settings.get("break").cloned().unwrap_or(json!(0));
    let (workflow_path, workflow) = workflow::render(&top, root, &packages)?;
    let planned = [
        (root.join(CONFIG_FILE), import.config()),
        (floors, format!("{:#}\n", json!({ "version": 1, "default": floor, "floors": {} }))),
        (workflow_path, workflow),
    ];

    let mut lines: Vec<String> =
        packages.iter().map(|it| format!("Found {} in {}", it.manager, it.folder)).collect();
    let mut files = Vec::new();
    for (path, text) in &planned {
        let action = match (path.symlink_metadata().is_ok(), args.dry_run) {
            (true, _) => "kept",
            (false, true) => "would write",
            (false, false) => create(path, text).map(|()| "wrote").map_err(|error| {
                let message = format!("{}: cannot write: {error}", path.display());
                Error::input(message, "Make its folder writable, and run `incisor init` again.")
            })?,
        };
        lines.push(format!("{}: {action}", project.shown(path)));
        files.push(json!({ "path": project.shown(path), "action": action }));
    }
    let is_kept = files[0]["action"] == "kept";
    let (taken, left) = if is_kept { (vec![], vec![]) } else { (import.taken, import.left) };
    lines.extend(taken.iter().map(|it| format!("Taken over: {it}")));
    lines.extend(left.iter().map(|it| format!("Not taken over: {it}")));
    let document =
        json!({ "projects": packages, "files": files, "takenOver": taken, "notTakenOver": left });
    output.result(&document, || {
        lines.iter().map(|line| format!("{}\n", escape(line))).collect::<String>() + NEXT
    })?;
    Ok(Outcome::Pass)
}

/// Fails if anything, even a dangling link, has appeared at `path`.
fn create(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mode = fs::Permissions::from_mode(0o666);
    let mut file = tempfile::Builder::new().permissions(mode).tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.persist_noclobber(path).map(drop).map_err(|failed| failed.error)
}

/// A file's text, or `None` if there is no such file.
fn read(root: &Path, name: &str) -> Result<Option<String>> {
    match fs::read(root.join(name)) {
        Ok(bytes) => {
            Ok(Some(incisor_model::plain_text(bytes).replace("\r\n", "\n").replace('\r', "\n")))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(malformed(name, error)),
    }
}

fn malformed(name: &str, why: impl std::fmt::Display) -> Error {
    Error::input(format!("{name}: {why}"), "Mend the file, or move it away.")
}
