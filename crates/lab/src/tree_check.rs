//! Compares the owner's tree with how it was when the run began.

use std::path::Path;

use incisor_engine::RunContext;
use incisor_host::{Snapshot, Tree, is_installed, lock};
use incisor_model::{Confinement, Result, Stage, TreeCheck};
use incisor_syntax::Language;

/// A build or a runner can read these without the tests being seen to.
const SETTINGS: [&str; 7] = ["cfg", "ini", "json", "lock", "toml", "yaml", "yml"];

/// Takes the run's context, since every process has to be gone first.
pub(crate) fn close(context: RunContext<'_>, tree: &Tree, before: &Snapshot) -> Result<TreeCheck> {
    let (clock, protected) = (context.clock, context.confinement() != Confinement::None);
    let opened = std::mem::take(&mut *lock(&context.opened));
    clock.enter(Stage::Copy);
    drop(context);
    clock.enter(Stage::TreeCheck);
    let after = tree.snapshot()?;
    let changed = after.changes_since(before);
    let matters = |name: &&String| {
        let path = Path::new(name);
        let is_setting =
            path.extension().is_some_and(|it| SETTINGS.iter().any(|known| it == *known));
        let is_code = Language::of(name).is_some();
        opened.contains(*name)
            || is_installed(path)
            || (before.owns(name) && (is_code || is_setting))
            || (after.owns(name) && is_code)
    };
    let stale = changed.iter().filter(matters).filter(|_| protected).cloned().collect();
    let opened = opened.iter().filter(|name| before.owns(name)).cloned().collect();
    Ok(TreeCheck {
        before: before.state(),
        after: after.state(),
        changed,
        protected,
        stale,
        opened,
    })
}
