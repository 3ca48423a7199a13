//! What the JavaScript runners share: finding packages, instrumenting, and starting Node.

mod bun;
mod harness;
mod invocation;
mod jest;
mod manifest;
mod mocha;
mod node;
mod payloads;
mod script;
mod typecheck;
mod vitest;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use incisor_host::{Launch, Workspace};
use incisor_model::{Error, Result};

pub(crate) use bun::Bun;
pub(crate) use invocation::Invocation;
pub(crate) use jest::Jest;
pub(crate) use manifest::Manifest;
pub(crate) use mocha::Mocha;
pub(crate) use node::NodeTest;
pub(crate) use payloads::Loaders;
pub(crate) use vitest::Vitest;

use super::process::{path_with_local_tools, telling_line};
use super::spool::Spool;
use super::{Attempt, Placement, Site, Target, by_file, shim};
use crate::stop::Step;

/// Embeds shim files, by their paths under `shims/js`.
macro_rules! shims {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shims/js/", $path)))),*]
    };
}
use shims;

const COMMON_SHIMS: &[(&str, &str)] = shims![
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
const RUNTIME: &str = include_str!("../../shims/js/runtime.js");
const SPOOL_PLACEHOLDER: &str = "\"__INCISOR_SPOOL__\"";

/// An installed npm package.
struct Package {
    dir: PathBuf,
    version: String,
}

impl Package {
    fn find(site: &Site<'_>, name: &str) -> Result<Self> {
        let mut folders = site.dir.ancestors().map(|dir| dir.join("node_modules").join(name));
        let dir = folders.find(|dir| dir.join("package.json").is_file()).ok_or_else(|| {
            Error::input(
                format!("{}: {name} is not installed", site.dir.display()),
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

fn require_node() -> Result<()> {
    let remedy = "Install Node.js 20 or later, and put it on PATH.";
    incisor_host::find_program("node")
        .map(drop)
        .ok_or_else(|| Error::input("node is not on PATH", remedy))
}

/// Returns the folder of the shims. It is named so that runners take them for a dependency.
fn install_shims(
    site: &Site<'_>,
    copy: &Workspace,
    runner: &Path,
    own: &[(&str, &str)],
) -> Result<PathBuf> {
    let dir = copy.private_dir().join("node_modules/incisor");
    let setup = serde_json::json!({
        "ownerRoot": owner_root(site, copy),
        "socket": copy.private_dir().join("lanes").to_string_lossy(),
        "runner": runner.to_string_lossy(),
    });
    let setup = setup.to_string();
    shim::install(&dir, &[COMMON_SHIMS, own, &[("setup.json", &setup)]].concat())?;
    Ok(dir)
}

/// Where the owner's unmutated code is, unless the copy has taken its place.
fn owner_root(site: &Site<'_>, copy: &Workspace) -> Option<String> {
    (!copy.is_in_place()).then(|| site.root.to_string_lossy().into_owned())
}

/// Node, with the environment that the project's test script would give it.
fn launch_node(
    site: &Site<'_>,
    copy: &Workspace,
    script: &Invocation,
    args: Vec<OsString>,
) -> Launch {
    let mut launch = Launch { args, ..site.launch(copy, "node") };
    launch.env.push(path_with_local_tools(&launch.dir));
    launch.env.extend(script.env.iter().map(|(name, value)| (name.into(), Some(value.into()))));
    launch
}

fn instrument(
    site: &Site<'_>,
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
            copy.write_text(&site.root.join(&file.path), &text)?;
        }
    }
    let builds = crate::engine::each(copies, |copy| {
        Spool::open(copy)?;
        site.build(copy, Instant::now() + site.settings.baseline_timeout)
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
