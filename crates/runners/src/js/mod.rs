//! What the JavaScript runners share: finding packages, instrumenting, and starting Node.

pub(crate) mod bun;
pub(crate) mod detect;
mod driver;
#[cfg(all(test, target_os = "linux"))]
mod idle_tests;
mod invocation;
pub(crate) mod jest;
mod manifest;
pub(crate) mod mocha;
pub(crate) mod node;
pub(crate) mod script;
mod typecheck;
pub(crate) mod vitest;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use incisor_host::{Launch, Workspace};
use incisor_model::{Error, Result};
use incisor_protocol::{Placement, Step, Target};
use incisor_syntax::Language;

use driver::JsRunner;
pub(crate) use driver::{Driver, Sign};
pub(crate) use invocation::Invocation;
pub(crate) use manifest::Manifest;

use crate::laps::files_to_instrument;
use crate::process::path_with_local_tools;
use crate::shim;
use crate::spool::Spool;

/// The factory of a runner that is described by a [`Driver`].
macro_rules! factory {
    ($name:literal, $driver:expr) => {
        crate::factory::Factory {
            name: $name,
            ecosystem: Some(incisor_project::Ecosystem::JavaScript),
            source: crate::factory::Source::Script($driver),
        }
    };
}
use factory;

/// Embeds shim files, by their paths from this folder.
macro_rules! shims {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/js/", $path)))),*]
    };
}
use shims;

use crate::process::ProjectFolder;

pub(crate) const COMMON_SHIMS: &[(&str, &str)] = shims![
    "caller.mjs",
    "globals.mjs",
    "handles.mjs",
    "idle.mjs",
    "infection.mjs",
    "ledger.mjs",
    "leftovers.mjs",
    "oneshot.mjs",
    "page.mjs",
    "patterns.mjs",
    "probe.mjs",
    "properties.mjs",
    "protocol.mjs",
    "pure.mjs",
    "setup.mjs",
    "wire.mjs"
];
const RUNTIME: &str = include_str!("runtime.js");
/// In a copy's private folder: what the infection check compares.
const CHECKS: &str = "checks.json";
const SPOOL_PLACEHOLDER: &str = "\"__INCISOR_SPOOL__\"";

/// An installed npm package.
pub(crate) struct Package {
    dir: PathBuf,
    version: String,
    /// `dir` is as a copy's processes see it, and not in the owner's tree.
    is_located: bool,
}

impl Package {
    pub fn find(project: &ProjectFolder<'_>, name: &str) -> Result<Self> {
        let mut folders = project.dir.ancestors().map(|dir| dir.join("node_modules").join(name));
        let dir = folders.find(|dir| dir.join("package.json").is_file()).ok_or_else(|| {
            Error::input(
                format!("{}: {name} is not installed", project.dir.display()),
                "Install the project's dependencies first, with `npm install` or your package manager's equivalent.",
            )
        })?;
        let version = Manifest::read(&dir)?.map(|manifest| manifest.version).unwrap_or_default();
        Ok(Self { dir, version, is_located: false })
    }

    /// The one whose command the script starts, which Yarn may keep in an archive.
    fn of(project: &ProjectFolder<'_>, name: &str, script: &Invocation) -> Result<Self> {
        let tail = Path::new("node_modules").join(name);
        let started =
            script.entry.iter().flat_map(|it| it.ancestors()).find(|it| it.ends_with(&tail));
        Self::find(project, name).or_else(|error| {
            let dir = started.ok_or(error)?.to_owned();
            // As in `jest-npm-29.7.0-d8dd095b81.zip`.
            let path = dir.to_string_lossy();
            let version = path.rsplit_once("-npm-").and_then(|(_, rest)| rest.split('-').next());
            Ok(Self { version: version.unwrap_or_default().into(), dir, is_located: true })
        })
    }

    fn major(&self) -> Option<u32> {
        self.version.split('.').next()?.parse().ok()
    }

    /// Its real folder in a copy. Node tells modules apart by their real paths.
    fn locate(&self, copy: &Workspace) -> PathBuf {
        let dir = if self.is_located { self.dir.clone() } else { copy.locate(&self.dir) };
        dir.canonicalize().unwrap_or(dir)
    }
}

pub(crate) fn require_node() -> Result<()> {
    let remedy = "Install Node.js 20 or later, and put it on PATH.";
    incisor_host::find_program("node")
        .map(drop)
        .ok_or_else(|| Error::input("node is not on PATH", remedy))
}

/// Returns the folder of the shims. It is named so that runners take them for a dependency.
fn install_shims(
    project: &ProjectFolder<'_>,
    copy: &Workspace,
    (script, runner): (&Invocation, &Path),
    own: &[(&str, &str)],
) -> Result<PathBuf> {
    // Several runners may be at work in one copy, each with a set-up of its own.
    let own_name =
        blake3::hash(format!("{:?}", (&script.args, runner, &project.dir)).as_bytes()).to_hex();
    let home = copy.private_dir().join(&own_name[..6]);
    let dir = home.join("node_modules/incisor");
    let setup = serde_json::json!({
        "ownerRoot": owner_root(project, copy),
        "socket": home.join("pool").to_string_lossy(),
        "selfContained": copy.private_dir().join(typecheck::SELF_CONTAINED).to_string_lossy(),
        "checks": copy.private_dir().join(CHECKS).to_string_lossy(),
        "runner": runner.to_string_lossy(),
    });
    let setup = setup.to_string();
    shim::install(&dir, &[COMMON_SHIMS, own, &[("setup.json", &setup)]].concat())?;
    Ok(dir)
}

/// Where the owner's unmutated code is, unless the copy has taken its place.
pub(crate) fn owner_root(project: &ProjectFolder<'_>, copy: &Workspace) -> Option<String> {
    (!copy.is_in_place()).then(|| project.root.to_string_lossy().into_owned())
}

/// Node, with the environment that the project's test script would give it.
pub(crate) fn launch_node(
    project: &ProjectFolder<'_>,
    copy: &Workspace,
    script: &Invocation,
    args: Vec<OsString>,
) -> Launch {
    let mut launch = Launch { args, ..project.launch(copy, "node") };
    match &script.runtime {
        Some((program, env)) => {
            launch.program = program.into();
            launch.env.extend(script::exactly(env));
        }
        None => launch.env.push(path_with_local_tools(&launch.dir)),
    }
    launch
}

fn instrument(
    project: &ProjectFolder<'_>,
    copies: &mut [Workspace],
    targets: &[Target<'_>],
) -> Step<Placement> {
    let runtime = bare_runtime();
    // What passes through a tap keeps its type, for the files that import this one.
    let typed = runtime.replace("_see(tap, side, value) {", "_see<T>(tap, side, value: T): T {");
    let (mut placement, mut checks) = (Placement::default(), Vec::new());
    let languages = [Language::JavaScript, Language::TypeScript];
    for (file, mutations) in files_to_instrument(project, targets, &languages) {
        let is_typed = Language::of(&file.path) == Some(Language::TypeScript);
        let runtime = if is_typed { &typed } else { &runtime };
        let done = match incisor_syntax::instrument(&file.path, &file.text, &mutations, runtime) {
            Ok(done) => done,
            Err(error) => {
                placement
                    .unplaced
                    .extend(mutations.iter().map(|&(switch, _)| (switch, error.message.clone())));
                continue;
            }
        };
        placement
            .unplaced
            .extend(done.unplaced.into_iter().map(|(switch, why)| (switch, why.to_owned())));
        placement.clues.extend(done.clues);
        checks.extend(done.checks);
        for copy in copies.iter_mut().filter(|_| done.text != file.text) {
            let spool = ascii_literal(&Spool::dir(copy).to_string_lossy());
            let text = done.text.replace(SPOOL_PLACEHOLDER, &spool);
            copy.write_text(&project.root.join(&file.path), &text)?;
        }
    }
    let checks = serde_json::json!(checks).to_string();
    for copy in copies {
        incisor_host::write_atomically(&copy.private_dir().join(CHECKS), checks.as_bytes())?;
    }
    Ok(placement)
}

/// A string that means the same in a file of any encoding.
fn ascii_literal(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    serde_json::json!(text).to_string().encode_utf16().map(escape).collect()
}

/// Without its comments, whose types a compiler would otherwise check.
fn bare_runtime() -> String {
    let mut code = String::new();
    let mut rest = RUNTIME;
    while let Some((before, comment)) = rest.split_once("/*") {
        code += before;
        rest = comment.split_once("*/").map_or("", |(_, after)| after);
    }
    code += rest;
    code.lines().map(str::trim).filter(|line| !line.starts_with("//")).collect::<Vec<_>>().join(" ")
}
