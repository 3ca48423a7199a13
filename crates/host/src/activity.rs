//! Waits until the owner has touched the project's files, and has paused.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::listing::{list_files, owned_folders};
use crate::platform::Watch;
use crate::skip::has_cache_name;

/// An editor's steps of one save are closer together than this.
const PAUSE: Duration = Duration::from_millis(25);
/// A file that is written without end must not hold up the news of others.
const LONGEST_BURST: Duration = Duration::from_secs(1);
const POLLING_PAUSE: Duration = Duration::from_millis(400);

pub struct Activity {
    root: PathBuf,
    /// `None` where the system has no watches, or too few. The files' times are compared instead.
    watch: Option<Watch>,
    times: Vec<(String, Option<[i64; 3]>)>,
}

impl Activity {
    pub fn in_project(root: &Path) -> Self {
        let mut activity = Self { root: root.into(), watch: Watch::new(), times: Vec::new() };
        activity.watch_folders();
        activity.is_touched();
        activity
    }

    /// Returns after a short while at the latest, with whether any file may have changed.
    pub fn wait(&mut self) -> bool {
        sleep(if self.watch.is_some() { PAUSE } else { POLLING_PAUSE });
        if !self.is_touched() {
            return false;
        }
        let began = Instant::now();
        loop {
            sleep(PAUSE);
            if !self.is_touched() || began.elapsed() > LONGEST_BURST {
                return true;
            }
        }
    }

    fn is_touched(&mut self) -> bool {
        let Some(watch) = &mut self.watch else {
            let time = |name: String| {
                let found = fs::metadata(self.root.join(&name)).ok();
                (name, found.map(|it| [it.ctime(), it.ctime_nsec(), it.len() as i64]))
            };
            let now = list_files(&self.root).into_iter().flatten().map(time).collect();
            return std::mem::replace(&mut self.times, now) != self.times;
        };
        let mut touched = watch.touched();
        touched.iter_mut().for_each(|paths| paths.retain(|path| !has_cache_name(path)));
        let may_add_folders = |it: &PathBuf| it.ends_with(".gitignore") || it.is_dir();
        if touched.as_ref().is_none_or(|paths| paths.iter().any(may_add_folders)) {
            self.watch_folders();
        }
        touched.is_none_or(|paths| !paths.is_empty())
    }

    fn watch_folders(&mut self) {
        let mut folders = owned_folders(&self.root);
        self.watch.take_if(|watch| {
            // One that has just vanished, or is closed to this user, holds nothing to miss.
            !folders.all(|it| watch.add(&self.root, &it) || fs::read_dir(&it).is_err())
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_by_rename_is_seen_in_a_new_folder_and_a_swap_file_is_not_with_or_without_watches() {
        for is_polling in [false, true] {
            let dir = tempfile::tempdir().unwrap();
            let path = |name| dir.path().join(name);
            let mut activity = Activity::in_project(dir.path());
            activity.watch.take_if(|_| is_polling);
            fs::create_dir_all(path("a/b")).unwrap();
            activity.is_touched();
            fs::write(path("a/b/.c.js.swp"), "").unwrap();
            assert!(!activity.is_touched());
            fs::write(path("a/b/c.tmp"), "").unwrap();
            fs::rename(path("a/b/c.tmp"), path("a/b/c.js")).unwrap();
            assert!(activity.is_touched() && !activity.is_touched());
        }
    }
}
