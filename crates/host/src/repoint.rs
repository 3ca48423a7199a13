//! Config files that name the owner's tree by its absolute path must name the copy instead.
//! Otherwise an alias would load the owner's code, and no mutant would ever run.

use std::path::{Path, PathBuf};

use incisor_model::Result;

use crate::Workspace;

const LARGEST_CONFIG: u64 = 1 << 20;

pub struct Repointer {
    root: PathBuf,
    /// Each file with its text, and the offsets at which the root's path starts.
    files: Vec<(PathBuf, String, Vec<usize>)>,
}

impl Repointer {
    pub fn survey(root: &Path) -> Result<Self> {
        let mut names = crate::list_files(root)?;
        // These are usually ignored by git, and so not listed.
        names.extend([".env", ".env.local", ".env.test"].map(String::from));
        names.sort();
        names.dedup();
        let configs = names.iter().filter(|name| is_config(name)).map(|name| root.join(name));
        let files = configs.filter_map(|path| {
            path.symlink_metadata()
                .ok()
                .filter(|file| file.is_file() && file.len() <= LARGEST_CONFIG)?;
            let text = incisor_model::source_text(&std::fs::read(&path).ok()?);
            let offsets = mentions(&text, root);
            (!offsets.is_empty()).then_some((path, text, offsets))
        });
        Ok(Self { root: root.into(), files: files.collect() })
    }

    pub fn apply(&self, copy: &mut Workspace) -> Result<()> {
        if self.files.is_empty() {
            return Ok(());
        }
        let (old, new) = (self.root.to_string_lossy(), copy.locate(&self.root));
        for (path, text, offsets) in &self.files {
            let mut text = text.clone();
            for &offset in offsets.iter().rev() {
                text.replace_range(offset..offset + old.len(), &new.to_string_lossy());
            }
            copy.write_text(path, &text)?;
        }
        copy.settle()
    }
}

fn is_config(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let endings = [".toml", ".ini", ".cfg", "package.json"];
    name.starts_with('.')
        || ["config", "workspace"].iter().any(|word| name.contains(word))
        || endings.iter().any(|ending| name.ends_with(ending))
}

/// A root as short as `/app` could also be a URL's path, so what it names has to exist.
fn mentions(text: &str, root: &Path) -> Vec<usize> {
    let root = root.to_string_lossy();
    let ends_path = |c: char| c.is_whitespace() || "\"'`,;:*${(=[".contains(c);
    let names_a_file = |&(at, _): &(usize, &str)| {
        let before = &text[..at];
        let tail = text[at + root.len()..].split(ends_path).next().unwrap_or_default();
        let path = PathBuf::from(format!("{root}{tail}"));
        let in_tree = tail.is_empty() || tail.starts_with('/');
        let exists = path.exists() || path.parent().is_some_and(|dir| has_stem(dir, &path));
        (at == 0 || before.ends_with(ends_path) || before.ends_with("file://")) && in_tree && exists
    };
    text.match_indices(root.as_ref()).filter(names_a_file).map(|(at, _)| at).collect()
}

/// Aliases often leave the extension out.
fn has_stem(dir: &Path, path: &Path) -> bool {
    let mut entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    entries.any(|entry| entry.path().file_stem() == path.file_name())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_to_things_in_the_tree_are_mentions() {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("lib.ts"), "").unwrap();
        let count = |text: &str| {
            mentions(&text.replace("ROOT", dir.path().to_str().unwrap()), dir.path()).len()
        };
        assert_eq!(count("a: 'ROOT', b: \"ROOT/*\", c: `ROOT/lib`\nD=file://ROOT/lib.ts"), 4);
        assert_eq!(count("'ROOT-other' 'https://example.comROOT' 'ROOT/login'"), 0);
    }
}
