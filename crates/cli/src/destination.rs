//! Where an output goes. It replaces nothing but an earlier output of its own kind.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::path::{Component, Path, PathBuf};

use incisor_model::{Error, Result, plain_text};
use incisor_report::OutputKind;

use crate::project::Project;

pub const SCORE_FILE: &str = "mutation-score.json";
/// Bytes. No more of a file is read to tell what it is.
const MOST_READ: u64 = 1 << 30;
const MOST_LINKS: usize = 40;

pub struct Destination {
    /// As the user would type it.
    pub name: String,
    kind: OutputKind,
    /// With links and `..` resolved, so that the file which is judged is the one that is written.
    path: PathBuf,
    way: Way,
}

#[derive(PartialEq)]
enum Way {
    Replace,
    /// The usual file of its kind in `.incisor/`, which is ours whatever state it is in.
    ReplaceOwn,
    /// A device, a pipe, an open descriptor or the job summary: others write there too.
    Append,
    Stdout,
    Stderr,
}

impl Destination {
    /// Call it before the work, so that none is lost to a refusal. `in_use` holds the other files
    /// that the command reads or writes.
    pub fn claim(
        project: &Project,
        path: &Path,
        kind: OutputKind,
        in_use: &[PathBuf],
    ) -> Result<Self> {
        let (name, real) = (project.shown(path), resolve(path));
        let way = shared_way(path, &real, kind);
        // A descriptor may lead to a pipe or a deleted file, which has no other path.
        let target = if way.is_some() && path.exists() { path.into() } else { real };
        let own = if is_own(project, &target, kind) { Way::ReplaceOwn } else { Way::Replace };
        let it = Self { name, kind, path: target, way: way.unwrap_or(own) };
        if it.path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(it.unwritable("it is a folder"));
        }
        if it.way == Way::Replace && in_use.iter().any(|other| resolve(other) == it.path) {
            let message =
                format!("{}: this file is an input or another output of the command", it.name);
            return Err(Error::input(message, it.name_another()));
        }
        it.check_content()?;
        if path.starts_with(project.output_dir()) {
            incisor_host::output_dir(&project.root)?;
        }
        if it.is_a_file() {
            let folder = it.path.ancestors().skip(1).find(|folder| folder.exists());
            tempfile::tempfile_in(folder.unwrap_or(&it.path)).map_err(|why| it.unwritable(why))?;
        }
        Ok(it)
    }

    /// Whether the output gets a file to itself.
    pub fn is_a_file(&self) -> bool {
        matches!(self.way, Way::Replace | Way::ReplaceOwn)
    }

    pub fn is_at(&self, path: &Path) -> bool {
        self.is_a_file() && self.path == resolve(path)
    }

    /// Whether there is an earlier output to read.
    pub fn holds_output(&self) -> bool {
        self.is_a_file() && self.path.metadata().is_ok_and(|it| it.len() > 0)
    }

    pub fn write(&self, text: &str) -> Result<()> {
        self.write_with(|file| file.write_all(text.as_bytes()))
    }

    pub fn write_with(
        &self,
        content: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> Result<()> {
        let opened = match self.way {
            Way::Replace | Way::ReplaceOwn => {
                // Someone may have saved a file there during the work.
                self.check_content()?;
                return incisor_host::write_atomically_with(&self.path, content);
            }
            Way::Append => File::options().append(true).create(true).open(&self.path),
            // Opened anew, a redirected stream would have two positions, and overwrite itself.
            Way::Stdout => io::stdout().as_fd().try_clone_to_owned().map(File::from),
            Way::Stderr => io::stderr().as_fd().try_clone_to_owned().map(File::from),
        };
        let written = opened.and_then(|file| {
            let mut writer = BufWriter::new(&file);
            content(&mut writer).and_then(|()| writer.flush())
        });
        written.map_err(|error| match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Error::unmeasured(
                format!("{}: cannot write: the disk is full", self.name),
                "Free some space and run the command again.",
            ),
            _ => self.unwritable(error),
        })
    }

    fn check_content(&self) -> Result<()> {
        if self.way != Way::Replace || !self.holds_output() {
            return Ok(());
        }
        let mut bytes = Vec::new();
        let read = File::open(&self.path).and_then(|it| it.take(MOST_READ).read_to_end(&mut bytes));
        read.map_err(|why| self.unwritable(format!("what is there cannot be read: {why}")))?;
        let text = plain_text(bytes);
        // A merge conflict in the committed score is mended by writing it again.
        let is_damaged_score = self.kind == OutputKind::Score
            && self.path.ends_with(SCORE_FILE)
            && serde_json::from_str::<serde::de::IgnoredAny>(&text).is_err();
        if is_damaged_score || self.kind.recognises(&text) {
            return Ok(());
        }
        let (name, kind) = (&self.name, self.kind.name());
        Err(Error::input(
            format!("{name}: this file is not a {kind} that incisor wrote, so it is not replaced"),
            format!("Name another file for the {kind}, or delete this one first."),
        ))
    }

    fn unwritable(&self, why: impl Display) -> Error {
        let message = format!("{}: cannot write the {}: {why}", self.name, self.kind.name());
        Error::input(message, self.name_another())
    }

    fn name_another(&self) -> String {
        format!("Name another file for the {}.", self.kind.name())
    }
}

/// A link that leads out of `.incisor/` does not make its target ours.
fn is_own(project: &Project, real: &Path, kind: OutputKind) -> bool {
    let is_usual = match kind {
        OutputKind::Report => real.ends_with("report.json"),
        OutputKind::Page => real.ends_with("report.html"),
        _ => kind == OutputKind::StoredResult,
    };
    is_usual && real.parent() == Some(&project.output_dir())
}

/// How to write to a place that is not the output's alone.
fn shared_way(path: &Path, real: &Path, kind: OutputKind) -> Option<Way> {
    let is_job_summary = kind == OutputKind::Markdown
        && std::env::var_os("GITHUB_STEP_SUMMARY").is_some_and(|it| resolve(it.as_ref()) == real);
    let is_special = real.metadata().is_ok_and(|it| !it.is_file());
    match descriptor(path) {
        Some(1) => Some(Way::Stdout),
        Some(2) => Some(Way::Stderr),
        other => (other.is_some() || is_special || is_job_summary).then_some(Way::Append),
    }
}

/// The number of the open file that a path such as `/dev/stdout` stands for.
fn descriptor(path: &Path) -> Option<u32> {
    let descriptors = ["/dev/fd", "/proc/self/fd"].map(|it| resolve(it.as_ref()));
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let mut hops = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS);
    let last =
        hops.find(|it| it.parent().is_some_and(|dir| descriptors.contains(&resolve(dir))))?;
    last.file_name()?.to_str()?.parse().ok()
}

/// Where a path leads once its missing folders are made, as in `new/../src/a.js`.
fn resolve(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut real, part| {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
        }
        real.canonicalize().unwrap_or(real)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_saved_there_during_the_work_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().to_owned();
        let path = root.join("notes");
        let project = Project { cwd: root.clone(), root, policy: None };
        let claimed = Destination::claim(&project, &path, OutputKind::Report, &[]).unwrap();
        fs::write(&path, "mine").unwrap();
        assert!(claimed.write("{}").is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "mine");
    }
}
