//! Small file operations, and the wording of their failures.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use incisor_model::{Error, Result};
use rayon::prelude::*;

pub(crate) const OUTPUT_DIR: &str = ".incisor";

/// A user's file as text, however it was saved, and without a byte order mark.
pub fn read_text(path: &Path) -> io::Result<String> {
    fs::read(path).map(incisor_model::plain_text)
}

/// Readers see the old content or the new, never a part. Creates missing parents.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically_with(path, |file| file.write_all(bytes))
}

/// Like [`write_atomically`], for content that is too large to hold twice.
pub fn write_atomically_with(
    path: &Path,
    content: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<()> {
    let fill = |file: &File| {
        let mut writer = BufWriter::with_capacity(1 << 16, file);
        content(&mut writer).and_then(|()| writer.flush())
    };
    let write = || {
        let existing = fs::metadata(path).ok();
        // A device or a pipe, such as /dev/stdout, must not be replaced by a file.
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            return fill(&File::create(path)?);
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let file = tempfile::Builder::new()
            .prefix(".incisor-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        fill(file.as_file())?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.persist(&path).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(|error| match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Error::unmeasured(
            format!("{}: cannot write: the disk is full", path.display()),
            "Free some space and run the command again.",
        ),
        _ => Error::input(
            format!("{}: cannot write: {error}", path.display()),
            "Check that the path names a file in a folder you may write to.",
        ),
    })
}

/// Makes `.incisor/`, which hides itself from git.
pub fn output_dir(project: &Path) -> Result<PathBuf> {
    let dir = project.join(OUTPUT_DIR);
    let ignore_file = dir.join(".gitignore");
    if !ignore_file.is_file() {
        write_atomically(&ignore_file, b"*\n")?;
    }
    Ok(dir)
}

/// The user's folder for what programs may keep between runs.
pub fn cache_home() -> Option<PathBuf> {
    let named =
        std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|dir| dir.is_absolute());
    named.or_else(|| Some(std::env::home_dir()?.join(".cache")))
}

/// Looks `name` up as a shell would: on `PATH`, unless it holds a `/`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let runnable = |path: &PathBuf| {
        fs::metadata(path).is_ok_and(|found| found.is_file() && mode(&found) & 0o111 != 0)
    };
    let found = if name.contains('/') {
        Some(PathBuf::from(name)).filter(runnable)
    } else {
        std::env::split_paths(&std::env::var_os("PATH")?).map(|dir| dir.join(name)).find(runnable)
    };
    std::path::absolute(found?).ok()
}

pub(crate) fn mode(metadata: &Metadata) -> u32 {
    metadata.permissions().mode() & 0o7777
}

pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Removes whatever is at `path`, read-only folders included, and follows no link.
pub fn remove(path: &Path) -> io::Result<()> {
    let removed = fs::symlink_metadata(path).and_then(|found| {
        if !found.is_dir() {
            return fs::remove_file(path);
        }
        if mode(&found) & 0o700 != 0o700 {
            set_mode(path, 0o700)?;
        }
        let mut folders = Vec::new();
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() || fs::remove_file(entry.path()).is_err() {
                folders.push(entry.path());
            }
        }
        folders.par_iter().try_for_each(|folder| remove(folder))?;
        fs::remove_dir(path)
    });
    match removed {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

/// Words a failure met while making or mending a copy.
pub(crate) trait Context<T> {
    fn context(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn context(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|error| match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Error::unmeasured(
                format!("{}: cannot {action}: the temporary folder's disk is full", path.display()),
                "Free some space, point TMPDIR at a larger disk, or exclude large folders from the copy.",
            ),
            _ => Error::unmeasured(
                format!("{}: cannot {action}: {error}", path.display()),
                "Check the path's permissions, and that TMPDIR names a folder you may write to.",
            ),
        })
    }
}

/// None for a folder that cannot be read.
pub fn entries(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_is_named_as_such() {
        let failed: io::Result<()> = Err(rustix::io::Errno::NOSPC.into());
        let error = failed.context("copy", Path::new("big.bin")).unwrap_err();
        assert!(error.message.contains("disk is full") && error.remedy.contains("TMPDIR"));
    }
}
