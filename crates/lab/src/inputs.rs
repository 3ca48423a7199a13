//! Records what a result is made from.

mod weight;

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use incisor_host::git;
use incisor_model::{Inputs, Result, TreeCheck};
use incisor_project::path::{join, parent};
use incisor_project::{Files, Layout};
use rayon::prelude::*;

use weight::{Scales, Weight};

/// Bytes. So much of a file is held in memory, and its line ends do not count.
const HEAD: u64 = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Running the project's code, as mutants and payloads do.
    Tests,
    /// Reading it, workflows included.
    Scan,
}

pub struct InputReader<'a> {
    pub root: &'a Path,
    /// Tells by its text what incisor wrote itself, which is no input.
    pub is_output: fn(&str) -> bool,
}

impl InputReader<'_> {
    /// Those of the project's files that are `wanted`, and could have a bearing on a result.
    pub fn take(&self, purpose: Purpose, wanted: &dyn Fn(&str) -> bool) -> Result<Inputs> {
        let (files, tracked) = (Files::list(self.root)?, git::tracked(self.root)?);
        let layout = Layout::new(&files);
        let scales = Scales::new(&files, &layout, &tracked, purpose);
        let weighed = files.all().filter(|it| wanted(it)).map(|it| (it, scales.weigh(it)));
        let weighed: Vec<_> = weighed.filter(|(_, weight)| *weight != Weight::None).collect();
        let digest = |&(path, weight): &(&str, Weight)| match weight {
            Weight::Code => self.digest(path, |_| false),
            _ => self.digest(path, self.is_output),
        };
        let digests: Vec<_> = weighed.par_iter().map(digest).collect();
        let mut inputs = Inputs::default();
        for ((path, weight), digest) in weighed.into_iter().zip(digests) {
            // A shell empties the file to which it sends a command's output.
            let is_stray =
                weight == Weight::Stray || weight == Weight::Data && digest.as_deref() == Some("");
            let list = if is_stray { &mut inputs.untracked } else { &mut inputs.files };
            list.extend(digest.map(|digest| (path.to_owned(), digest)));
        }
        let rust = inputs.files.keys().filter(|it| it.ends_with(".rs")).collect::<Vec<_>>();
        let embedded: Vec<_> = rust.par_iter().flat_map_iter(|it| self.embedded_by(it)).collect();
        self.add(&mut inputs, embedded.iter().filter(|it| files.has(it)));
        Ok(inputs)
    }

    /// The compiler reads these, unseen. A README among them holds doctests.
    fn embedded_by(&self, path: &str) -> Vec<String> {
        let text = incisor_host::read_text(&self.root.join(path)).unwrap_or_default();
        let calls =
            ["include_str!(", "include_bytes!("].into_iter().flat_map(|it| text.split(it).skip(1));
        let names = calls.filter_map(|it| it.trim_start().strip_prefix('"')?.split('"').next());
        names.map(|name| join(parent(path), name)).collect()
    }

    /// Adds those of these files that exist, whatever they are.
    pub fn add<'p>(&self, inputs: &mut Inputs, paths: impl IntoIterator<Item = &'p String>) {
        for path in paths {
            if inputs.digest(path).is_none() {
                inputs.read.extend(self.digest(path, |_| false).map(|it| (path.clone(), it)));
            }
        }
    }

    /// Adds what a run's tests opened, and marks what they may have seen in two states.
    pub fn add_run(&self, inputs: &mut Inputs, tree: &TreeCheck) {
        let prefix = git::prefix(self.root);
        let up = "../".repeat(prefix.matches('/').count());
        let from_root =
            |path: &String| path.strip_prefix(&prefix).map_or(format!("{up}{path}"), Into::into);
        let unknown = tree.opened.iter().map(from_root).filter(|it| inputs.digest(it).is_none());
        let unknown: Vec<_> = unknown.collect();
        let digests: Vec<_> =
            unknown.par_iter().map(|it| self.digest(it, self.is_output)).collect();
        inputs
            .read
            .extend(unknown.into_iter().zip(digests).filter_map(|(path, it)| Some((path, it?))));
        let changing: HashSet<_> = tree.stale.iter().map(from_root).collect();
        inputs.files.retain(|path, _| !changing.contains(path));
        inputs.untracked.retain(|path, _| !changing.contains(path));
        inputs.read.extend(changing.into_iter().map(|path| (path, Inputs::CHANGING.into())));
    }

    /// `None` for a file that is left out or absent.
    fn digest(&self, path: &str, is_left_out: fn(&str) -> bool) -> Option<String> {
        let path = self.root.join(path);
        // A report can name any path, and a pipe would never end.
        if path.metadata().is_ok_and(|it| !it.is_file()) {
            return None;
        }
        match digest_unless(&path, is_left_out) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Some("closed".into()),
            other => other.ok().flatten(),
        }
    }
}

/// `None` if it cannot be read.
pub fn file_digest(path: &Path) -> Option<String> {
    digest_unless(path, |_| false).ok().flatten()
}

fn digest_unless(path: &Path, is_left_out: fn(&str) -> bool) -> io::Result<Option<String>> {
    let (mut file, mut head) = (File::open(path)?, Vec::new());
    file.by_ref().take(HEAD).read_to_end(&mut head)?;
    if head.is_empty() {
        return Ok(Some(String::new()));
    }
    let text = String::from_utf8_lossy(&head);
    if is_left_out(text.trim_start_matches('\u{feff}')) {
        return Ok(None);
    }
    let mut hasher = blake3::Hasher::new();
    // git may check a text out with other line ends.
    for line in head.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_suffix(b"\r\n") {
            Some(start) => hasher.update(start).update(b"\n"),
            None => hasher.update(line),
        };
    }
    Ok(Some(hasher.update_reader(file)?.finalize().to_hex()[..16].to_owned()))
}
