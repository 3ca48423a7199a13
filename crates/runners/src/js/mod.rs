//! What the JavaScript runners share: finding packages, instrumenting, and starting Node.

mod adapter;
pub(crate) mod bun;
mod invocation;
pub(crate) mod jest;
mod manifest;
pub(crate) mod mocha;
pub(crate) mod node;
mod script;
mod typecheck;
pub(crate) mod vitest;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use incisor_host::{Launch, Workspace};
use incisor_model::{Error, Result};
use incisor_protocol::{Attempt, Placement, Step, Target, by_file, telling_line};

pub(crate) use invocation::Invocation;
pub(crate) use manifest::Manifest;

use crate::process::path_with_local_tools;
use crate::shim;
use crate::spool::Spool;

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
    "ledger.mjs",
    "leftovers.mjs",
    "oneshot.mjs",
    "page.mjs",
    "probe.mjs",
    "protocol.mjs",
    "setup.mjs",
    "wire.mjs"
];
const RUNTIME: &str = include_str!("runtime.js");
const SPOOL_PLACEHOLDER: &str = "\"__INCISOR_SPOOL__\"";

/// An installed npm package.
pub(crate) struct Package {
    dir: PathBuf,
    version: String,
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
        Ok(Self { dir, version })
    }

    fn major(&self) -> Option<u32> {
        self.version.split('.').next()?.parse().ok()
    }

    /// Its real folder in a copy. Node tells modules apart by their real paths.
    fn locate(&self, copy: &Workspace) -> PathBuf {
        let dir = copy.locate(&self.dir);
        dir.canonicalize().unwrap_or(dir)
    }
}

/// How the package's `test` script starts `runner`, if it does.
fn invocation_of(project: &ProjectFolder<'_>, runner: &str) -> Result<Invocation> {
    let manifest = Manifest::read(&project.dir)?.unwrap_or_default();
    Ok(manifest.test_invocation(runner).unwrap_or_default())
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
    runner: &Path,
    own: &[(&str, &str)],
) -> Result<PathBuf> {
    let dir = copy.private_dir().join("node_modules/incisor");
    let setup = serde_json::json!({
        "ownerRoot": owner_root(project, copy),
        "socket": copy.private_dir().join("pool").to_string_lossy(),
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
    launch.env.push(path_with_local_tools(&launch.dir));
    launch.env.extend(script.env.iter().map(|(name, value)| (name.into(), Some(value.into()))));
    launch
}

fn instrument(
    project: &ProjectFolder<'_>,
    copies: &mut [Workspace],
    targets: &[Target<'_>],
) -> Step<Attempt<Placement>> {
    let runtime = bare_runtime();
    let mut placement = Placement::default();
    for (file, mutations) in by_file(targets) {
        let done = match incisor_syntax::instrument(&file.path, &file.text, &mutations, &runtime) {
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
        for copy in copies.iter_mut() {
            let spool = ascii_literal(&Spool::dir(copy).to_string_lossy());
            let text = done.text.replace(SPOOL_PLACEHOLDER, &spool);
            copy.write_text(&project.root.join(&file.path), &text)?;
        }
    }
    let builds = incisor_host::each(copies, |copy| {
        Spool::open(copy)?;
        project.build(copy, Instant::now() + project.options.baseline_timeout)
    })?;
    Ok(match builds.into_iter().flatten().next() {
        Some(failed) => {
            Err(format!("the instrumented code does not build ({})", telling_line(&failed.output)))
        }
        None => Ok(placement),
    })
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
