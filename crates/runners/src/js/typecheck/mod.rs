//! Finds the mutants that the project's own TypeScript compiler refuses.

mod build;
mod plain;
mod toolchain;
mod warm;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use incisor_host::Workspace;
use incisor_model::{Error, Switch};
use incisor_protocol::{Step, Target, TypeFault};
use incisor_syntax::Language;
use serde_json::Value;

pub(crate) use build::Build;
pub(crate) use toolchain::{Checks, SELF_CONTAINED};

use super::{Package, require_node};
use crate::process::ProjectFolder;

const LEAVE_OUT: &str = "or remove `typecheck = true` from incisor.toml";

/// Loading a program takes far less than checking all that depends on an edit.
const LIMIT_FACTOR: u32 = 10;
const LIMIT_SLACK: Duration = Duration::from_secs(30);

type Faults = Vec<(Switch, TypeFault)>;

/// Who wants types checked. Each has its own idea of which config applies.
struct Grounds<'a> {
    asked: bool,
    toolchain: &'a Checks,
    /// With the runs of `tsc` that it makes. Those are none if it checks types by other means.
    build: Option<(&'a dyn Build, Vec<Value>)>,
}

/// Instrumented files are not type-checked, so without this the fast engine would run mutants that
/// the tests' `toolchain` or the `build` refuses as plain edits.
pub(crate) fn ill_typed(
    project: &ProjectFolder<'_>,
    toolchain: &Checks,
    build: Option<&dyn Build>,
    copies: &dyn Fn() -> Step<Vec<Workspace>>,
    targets: &[Target<'_>],
) -> Step<Faults> {
    let asked = project.options.typecheck;
    let queue = Queue::new(targets);
    let is_wanted = asked || !toolchain.is_empty();
    if queue.targets.is_empty() || !(is_wanted || build.is_some()) {
        return Ok(Vec::new());
    }
    let compiler = match Package::find(project, "typescript") {
        Ok(compiler) => Some(compiler),
        Err(error) if asked && queue.has_typescript() => {
            let remedy =
                format!("Install it with `npm install --save-dev typescript`, {LEAVE_OUT}.");
            return Err(Error::input(error.message, remedy).into());
        }
        // A build may bring its own compiler.
        Err(_) if build.is_some() && queue.has_typescript() => None,
        Err(_) => return Ok(Vec::new()),
    };
    require_node()?;
    let mut copies = copies()?;
    let mut build = build;
    if let Some(it) = build
        && !build::refuses_type_errors(project, it, &mut copies[0], &queue)?
    {
        build = None;
    }
    if !is_wanted && build.is_none() {
        return Ok(Vec::new());
    }
    let found = incisor_host::each(&mut copies, |copy| {
        // One that fails as it is has nothing to say of a mutant, and the baseline will show why.
        let run = |it: &dyn Build| it.run(copy, project.options.baseline_timeout);
        let commands = build.map(run).transpose()?.and_then(Result::ok);
        let grounds = Grounds { asked, toolchain, build: build.zip(commands) };
        match &compiler {
            Some(compiler) if warm::has_api(compiler) => {
                warm::check(project, copy, compiler, &grounds, &queue)
            }
            _ => plain::check(project, copy, compiler.as_ref(), &grounds, &queue),
        }
    })?;
    let mut refusals = found.concat();
    refusals.sort_unstable();
    Ok(refusals)
}

/// The targets that a compiler can read, for the workers to share out.
struct Queue<'a> {
    targets: Vec<(Switch, Target<'a>)>,
    next: AtomicUsize,
}

impl<'a> Queue<'a> {
    fn new(targets: &[Target<'a>]) -> Self {
        let is_script = |(_, target): &(Switch, Target)| {
            let language = Language::of(&target.file.path);
            matches!(language, Some(Language::JavaScript | Language::TypeScript))
        };
        let targets = (0..).zip(targets.iter().copied()).filter(is_script).collect();
        Self { targets, next: AtomicUsize::new(0) }
    }

    fn files(&self) -> impl Iterator<Item = &'a incisor_protocol::SourceFile> {
        self.targets.chunk_by(|a, b| a.1.file.path == b.1.file.path).map(|chunk| chunk[0].1.file)
    }

    fn has_typescript(&self) -> bool {
        self.files().any(|file| Language::of(&file.path) == Some(Language::TypeScript))
    }

    /// Asks `refusal` about one target after another, until the workers have taken them all.
    fn drain(
        &self,
        mut refusal: impl FnMut(Target<'a>) -> Step<Option<TypeFault>>,
    ) -> Step<Faults> {
        self.drain_by(1, |batch| {
            Ok(Vec::from_iter(refusal(batch[0].1)?.map(|why| (batch[0].0, why))))
        })
    }

    fn drain_by(
        &self,
        count: usize,
        mut refusals: impl FnMut(&[(Switch, Target<'a>)]) -> Step<Faults>,
    ) -> Step<Faults> {
        let mut found = Vec::new();
        let take = || self.targets.get(self.next.fetch_add(count, Ordering::Relaxed)..);
        while let Some(batch) = take().and_then(|rest| rest.chunks(count).next()) {
            let give_up = |_: &_| self.next.store(self.targets.len(), Ordering::Relaxed);
            found.extend(refusals(batch).inspect_err(give_up)?);
        }
        Ok(found)
    }
}

/// For the check of one edit, given what the unmutated code took.
fn limit_after(took: Duration, project: &ProjectFolder<'_>) -> Duration {
    (took * LIMIT_FACTOR + LIMIT_SLACK).min(project.options.baseline_timeout)
}

fn no_config(project: &ProjectFolder<'_>) -> Error {
    Error::input(
        format!("{}: no tsconfig.json includes the files to be mutated", project.dir.display()),
        format!("Add them to the `include` of a tsconfig.json, {LEAVE_OUT}."),
    )
}
