//! What a verdict depends on besides the files that its tests were seen to read.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use incisor_host::{Inputs, Tree, stat_digest};
use rayon::prelude::*;

use super::format::Header;

/// They differ between two terminals or two CI jobs, and say nothing of the project.
const PASSING_VARIABLES: &str = "_ COLUMNS LINES OLDPWD PWD SHLVL TERM COLORTERM TMPDIR HOSTNAME \
    WINDOWID STY TMUX TMUX_PANE DBUS_SESSION_BUS_ADDRESS INVOCATION_ID JOURNAL_STREAM";
const PASSING_PREFIXES: &str = "ACTIONS_ BUILDKITE_ CIRCLE_ CI_ GITHUB_ ITERM_ KITTY_ RUNNER_ \
    SLURM_ SSH_ TERM_ VSCODE_ WEZTERM_ XDG_SESSION_";
/// Results of incisor that projects keep in their tree.
const OWN_FILES: [&str; 3] =
    ["mutation-accepted.json", "mutation-floors.json", "mutation-score.json"];
const OWN_REPORT: &str = r#""framework":{"name":"incisor""#;
const SYSTEM_FOLDERS: [&str; 6] = ["/dev", "/etc", "/proc", "/sys", "/usr", "/var"];
const LARGEST_SEARCHED: u64 = 1 << 20;

pub(super) fn digest(parts: &impl Debug) -> String {
    blake3::hash(format!("{parts:?}").as_bytes()).to_hex()[..32].to_owned()
}

pub(super) fn header(tree: &Tree, inputs: Inputs, settings: &dyn Debug) -> Header {
    let Inputs { mut files, dependencies, mut linked } = inputs;
    files.retain(|path, _| !is_own_result(&tree.root().join(path)));
    let named = files.par_iter().flat_map_iter(|(path, _)| paths_out(tree.root(), path));
    linked.extend(named.collect::<BTreeSet<_>>());
    linked.extend(std::env::current_exe());

    let is_passing = |name: &str| {
        PASSING_VARIABLES.split(' ').any(|passing| passing == name)
            || PASSING_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
    };
    let environment: BTreeSet<_> =
        std::env::vars_os().filter(|(name, _)| !is_passing(&name.to_string_lossy())).collect();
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

/// What a file names outside the tree, as in `path = "../utils"` or `import "../shared/a"`.
fn paths_out(root: &Path, file: &str) -> Vec<PathBuf> {
    let path = root.join(file);
    let is_small = fs::metadata(&path).is_ok_and(|it| it.is_file() && it.len() <= LARGEST_SEARCHED);
    let text = is_small.then(|| incisor_host::read_text(&path).ok()).flatten().unwrap_or_default();
    let quoted = text.split(['"', '\'', '`']).filter(|it| it.len() < 300);
    let relative =
        quoted.map(|it| it.trim_start_matches("file:")).filter(|it| it.starts_with("../"));
    let resolve = |relative: &str| {
        let mut resolved = path.parent().unwrap_or(root).to_owned();
        for step in Path::new(relative).components() {
            match step {
                Component::ParentDir => drop(resolved.pop()),
                other => resolved.push(other),
            }
        }
        resolved
    };
    // A path that climbs to a system folder is a test's input, not a dependency.
    let is_system = |it: &Path| SYSTEM_FOLDERS.iter().any(|dir| it.starts_with(dir));
    let is_outside = |it: &PathBuf| {
        !(it.starts_with(root) || root.starts_with(it)) && (!is_system(it) || is_system(root))
    };
    let spellings = |it: PathBuf| ["", "js", "ts", "json"].map(|end| it.with_added_extension(end));
    let found = relative.map(resolve).filter(is_outside).flat_map(spellings);
    found.filter(|it| it.exists()).collect()
}
