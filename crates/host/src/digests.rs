//! Digests of files' content. A file's size, times and inode only serve to find a known one again.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use crate::lock;

const WIDTH: usize = 16;
/// A file could be written again within a tick of the coarsest clock, and keep its times.
const COARSEST_TICK: Duration = Duration::from_secs(2);
const MOST_UNUSED: usize = 100_000;
/// Installers write the tree's path into scripts and settings, which are smaller than this.
const LARGEST_EDITED: u64 = 256 << 10;

pub(crate) type Digest = [u8; WIDTH];
/// The digest of a file's stat data, and then that of its content.
type Record = [u8; 2 * WIDTH];

/// Turns a small file's bytes into those that count.
pub(crate) type Edit<'a> = &'a dyn Fn(Vec<u8>) -> Vec<u8>;

pub(crate) struct Digests {
    file: Option<PathBuf>,
    /// Sorted records. Damage can only make a file seem changed.
    stored: Vec<u8>,
    /// Each with whether the file lacks it.
    used: Mutex<BTreeMap<Digest, (Digest, bool)>>,
}

impl Digests {
    pub fn kept_in(file: Option<PathBuf>) -> Self {
        let stored = file.as_ref().filter(|it| it.is_file()).and_then(|it| fs::read(it).ok());
        Self { file, stored: stored.unwrap_or_default(), used: Mutex::default() }
    }

    /// A file that cannot be read goes by its stat data.
    pub fn of(&self, path: &Path, found: &Metadata, edit: Option<Edit<'_>>) -> Digest {
        let key = by_stat(path, found);
        if let Some(&(known, _)) = lock(&self.used).get(&key) {
            return known;
        }
        let records = self.records();
        if let Ok(at) = records.binary_search_by(|it| it[..WIDTH].cmp(&key)) {
            let known = shorten(&records[at][WIDTH..]);
            lock(&self.used).insert(key, (known, false));
            return known;
        }
        let is_settled = has_changed_before(found, SystemTime::now() - COARSEST_TICK);
        let Ok(digest) = read(path, edit.filter(|_| found.len() <= LARGEST_EDITED)) else {
            return key;
        };
        if is_settled {
            lock(&self.used).insert(key, (digest, true));
        }
        digest
    }

    /// If that fails, the next run reads the files again.
    pub fn save(&self) {
        let mut used = lock(&self.used);
        let Some(file) = self.file.as_ref().filter(|_| used.values().any(|it| it.1)) else {
            return;
        };
        let is_full = self.records().len() > used.len() + MOST_UNUSED;
        let mut records = if is_full { Vec::new() } else { self.records().to_vec() };
        for (key, (digest, is_new)) in used.iter_mut() {
            records.push(std::array::from_fn(|at| [key, &*digest][at / WIDTH][at % WIDTH]));
            *is_new = false;
        }
        records.sort();
        records.dedup();
        let _ = crate::write_atomically(file, records.as_flattened());
    }

    fn records(&self) -> &[Record] {
        self.stored.as_chunks().0
    }
}

/// No one can set a file's time of change, so an edit that puts back its other times shows too.
pub(crate) fn by_stat(path: &Path, found: &Metadata) -> Digest {
    let mut digest = blake3::Hasher::new();
    digest.update(path.as_os_str().as_bytes());
    let times = [found.mtime(), found.mtime_nsec(), found.ctime(), found.ctime_nsec()];
    for number in [found.ino() as i64, found.len() as i64].into_iter().chain(times) {
        digest.update(&number.to_le_bytes());
    }
    shorten(digest.finalize().as_bytes())
}

pub(crate) fn has_changed_before(found: &Metadata, moment: SystemTime) -> bool {
    let seconds = u64::try_from(found.ctime()).unwrap_or(0);
    SystemTime::UNIX_EPOCH + Duration::new(seconds, found.ctime_nsec() as u32) < moment
}

fn read(path: &Path, edit: Option<Edit<'_>>) -> io::Result<Digest> {
    let (mut file, mut digest) = (File::open(path)?, blake3::Hasher::new());
    if let Some(edit) = edit {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        digest.update(&edit(bytes));
    }
    Ok(shorten(digest.update_reader(file)?.finalize().as_bytes()))
}

fn shorten(bytes: &[u8]) -> Digest {
    std::array::from_fn(|at| bytes[at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_digest_spares_the_read_and_a_file_that_was_just_written_gets_none() {
        let dir = tempfile::tempdir().unwrap();
        let (store, young, old) =
            (dir.path().join("store"), dir.path().join("a"), Path::new("/bin/sh"));
        fs::write(&young, "a").unwrap();
        let first = Digests::kept_in(Some(store.clone()));
        let digest = first.of(old, &old.metadata().unwrap(), None);
        let found = young.metadata().unwrap();
        first.of(&young, &found, None);
        let settled = usize::from(has_changed_before(&found, SystemTime::now() - COARSEST_TICK));
        first.save();
        let mut bytes = fs::read(&store).unwrap();
        assert!((1..=1 + settled).contains(&(bytes.len() / size_of::<Record>())));

        bytes.chunks_mut(size_of::<Record>()).for_each(|record| record[WIDTH] ^= 1);
        fs::write(&store, bytes).unwrap();
        assert_ne!(Digests::kept_in(Some(store)).of(old, &old.metadata().unwrap(), None), digest);
    }
}
