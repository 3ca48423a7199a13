//! What a verdict depends on besides the files that its tests were seen to read.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::fs;
use std::io::Read;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use incisor_host::{Inputs, Tree, content_digest, own_digest, tools_digest, without_root};

use super::format::Header;
use super::variables;

/// Results of incisor that projects keep in their tree.
const OWN_FILES: [&str; 3] =
    ["mutation-accepted.json", "mutation-floors.json", "mutation-score.json"];
const OWN_REPORT: &str = r#""framework":{"name":"incisor""#;

pub(super) fn digest(parts: &impl Debug) -> String {
    blake3::hash(format!("{parts:?}").as_bytes()).to_hex()[..32].to_owned()
}

pub(super) fn header(tree: &Tree, inputs: Inputs, settings: &dyn Debug) -> Header {
    let Inputs { mut files, dependencies, linked } = inputs;
    files.retain(|path, _| !is_own_result(&tree.root().join(path)));
    let named = variables::named_in(tree.root(), &Vec::from_iter(files.keys()));
    let counted = std::env::vars_os().filter_map(|it| variables::what_counts(it, &named));
    let environment: BTreeSet<_> =
        counted.map(|(name, value)| (name, without_root(value.into_vec(), tree.root()))).collect();
    let settings = without_root(format!("{settings:?}").into(), tree.root());
    let key = digest(&(own_digest(), settings, environment, dependencies, content_digest(&linked)));
    let [root, project] =
        [tree.root(), tree.project_folder()].map(|it| it.to_string_lossy().into());
    Header { key, files, root, project }
}

/// A project's name in the journal. The tools in the tree are among its files.
pub(super) fn group(
    tree: &Tree,
    folder: &str,
    command: &[String],
    mut tools: Vec<PathBuf>,
) -> String {
    tools.retain(|path| !path.starts_with(tree.root()));
    let command =
        Vec::from_iter(command.iter().map(|it| without_root(it.clone().into(), tree.root())));
    digest(&(folder, command, tools_digest(&tools)))
}

fn is_own_result(path: &Path) -> bool {
    let mut start = String::new();
    OWN_FILES.iter().any(|name| path.ends_with(name))
        || (path.extension().is_some_and(|extension| extension == "json")
            && fs::File::open(path).and_then(|it| it.take(100).read_to_string(&mut start)).is_ok()
            && start.contains(OWN_REPORT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_is_named_by_its_folder_its_command_and_the_tools_outside_the_tree() {
        let [here, there, outside] = [(); 3].map(|()| tempfile::tempdir().unwrap());
        let name = |root: &Path, folder, flag: &str| {
            let tree = Tree::of_folder(root).unwrap();
            let own = tree.root().join("run");
            fs::write(&own, root.as_os_str().as_encoded_bytes()).unwrap();
            let command = [own.display().to_string(), flag.into()];
            group(&tree, folder, &command, vec![own, outside.path().into()])
        };
        let usual = name(here.path(), "app", "-q");
        assert_eq!((usual.len(), &usual), (32, &name(there.path(), "app", "-q")));
        assert_ne!(usual, name(here.path(), "lib", "-q"));
        assert_ne!(usual, name(here.path(), "app", "-v"));
        fs::write(outside.path().join("node"), "newer").unwrap();
        assert_ne!(usual, name(here.path(), "app", "-q"));
    }

    #[test]
    fn a_report_is_ours_if_its_first_hundred_bytes_say_so() {
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join("report.json");
        for (end, is_ours) in [(100, true), (101, false)] {
            fs::write(&path, format!("{:>end$}}}", r#""framework":{"name":"incisor""#)).unwrap();
            assert_eq!(is_own_result(&path), is_ours);
        }
    }
}
