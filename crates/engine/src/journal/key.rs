//! What a verdict depends on besides the files that its tests were seen to read.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::fs;
use std::io::Read;
use std::path::Path;

use incisor_host::{Inputs, Tree, stat_digest};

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
    let Inputs { mut files, dependencies, mut linked } = inputs;
    files.retain(|path, _| !is_own_result(&tree.root().join(path)));
    linked.extend(std::env::current_exe());
    let named = variables::named_in(tree.root(), &Vec::from_iter(files.keys()));
    let environment: BTreeSet<_> =
        std::env::vars_os().filter_map(|it| variables::what_counts(it, &named)).collect();
    let key = digest(&(settings, environment, dependencies, stat_digest(&linked)));
    Header { key, files, project: tree.project_folder().to_string_lossy().into_owned() }
}

fn is_own_result(path: &Path) -> bool {
    let mut start = String::new();
    OWN_FILES.iter().any(|name| path.ends_with(name))
        || (path.extension().is_some_and(|extension| extension == "json")
            && fs::File::open(path).and_then(|it| it.take(100).read_to_string(&mut start)).is_ok()
            && start.contains(OWN_REPORT))
}
