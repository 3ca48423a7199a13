//! Whether git would ignore a file that is not there, such as a build's output or local settings.

use std::path::Path;
use std::sync::OnceLock;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::Files;
use crate::path::split;

const LIST: &str = ".gitignore";

pub struct Ignored<'s> {
    files: &'s Files,
    /// The innermost first.
    lists: OnceLock<Vec<Gitignore>>,
}

impl<'s> Ignored<'s> {
    pub fn new(files: &'s Files) -> Self {
        Self { files, lists: OnceLock::new() }
    }

    pub fn covers(&self, path: &str) -> bool {
        if path.starts_with("..") {
            return false;
        }
        let path = self.files.root().join(path);
        let lists = self.lists.get_or_init(|| self.read()).iter();
        let mut answers = (lists.filter(|list| path.starts_with(list.path())))
            .map(|list| list.matched_path_or_any_parents(&path, false));
        answers.find(|answer| !answer.is_none()).is_some_and(|answer| answer.is_ignore())
    }

    fn read(&self) -> Vec<Gitignore> {
        let root = self.files.root();
        let own = self.files.all().filter(|path| split(path).1 == LIST);
        let mut lists: Vec<_> = own
            .filter_map(|path| parse(&root.join(split(path).0), self.files.text(path).ok()?))
            .collect();
        lists.sort_by_key(|list| std::cmp::Reverse(list.path().components().count()));
        // The project may be one folder of a repository.
        let depth = root.ancestors().position(|folder| folder.join(".git").exists());
        let above = root.ancestors().skip(1).take(depth.unwrap_or(0));
        let read =
            |folder: &Path| parse(folder, &incisor_host::read_text(&folder.join(LIST)).ok()?);
        lists.extend(above.filter_map(read));
        lists
    }
}

fn parse(folder: &Path, text: &str) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    for line in text.lines() {
        // As for git, a malformed line matches nothing.
        _ = builder.add_line(None, line);
    }
    builder.build().ok()
}
